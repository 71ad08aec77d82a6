create table suites (
    id text primary key,
    name text not null,
    description text not null,
    kind text not null,
    case_count integer not null,
    recipe json not null,
    notes json not null,
    fetched_at timestamptz,
    baseline_id text,
    created_at timestamptz not null
);

create table cases (
    suite_id text not null references suites on delete cascade,
    id text not null,
    position integer not null,
    text text not null,
    input json not null,
    truth json not null,
    category text,
    cluster text,
    primary key (suite_id, id)
);

create table runs (
    id text primary key,
    -- The second half of the advisory lock that the run's process holds.
    number integer generated always as identity unique,
    suite_id text not null references suites on delete cascade,
    label text not null,
    variant json not null,
    judge json not null,
    repeats integer not null,
    concurrency integer not null,
    pass_mark double precision not null,
    baseline_id text references runs on delete set null,
    became_baseline boolean not null,
    status text not null
        check (status in ('queued', 'running', 'complete', 'stopped', 'cancelled')),
    stop_reason text,
    notes json not null,
    commit text,
    created_at timestamptz not null,
    finished_at timestamptz
);
create index on runs (suite_id);

alter table suites add foreign key (baseline_id) references runs on delete set null;

create table trials (
    id bigint generated always as identity primary key,
    run_id text not null references runs on delete cascade,
    case_id text not null,
    repeat integer not null,
    outcome text check (outcome in ('scored', 'failed', 'unscored')),
    output json,
    error text,
    unique (run_id, case_id, repeat)
);

-- A trial's newest score is the one in force.
create table scores (
    id bigint generated always as identity primary key,
    trial_id bigint not null references trials on delete cascade,
    value double precision not null,
    dimensions json not null,
    created_at timestamptz not null default now()
);
create index on scores (trial_id);

-- A setup call has no run, and no suite until its suite is saved.
create table calls (
    id bigint generated always as identity primary key,
    suite_id text references suites on delete cascade,
    run_id text references runs on delete cascade,
    case_id text not null,
    repeat integer not null,
    step text not null,
    model text not null,
    key text not null,
    request json not null,
    reply text not null,
    error text,
    prompt_tokens integer,
    completion_tokens integer,
    cached_tokens integer,
    reasoning_tokens integer,
    cost_usd double precision,
    latency_ms double precision not null,
    reused boolean not null,
    adjustments json not null,
    created_at timestamptz not null default now()
);
create index on calls (run_id, case_id);
create index on calls (key);
create index on calls (suite_id) where suite_id is not null;
