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
    number integer generated always as identity unique,
    suite_id text not null references suites on delete cascade,
    label text not null,
    variant json not null,
    judge json not null,
    repeats integer not null,
    concurrency integer not null,
    pass_mark double precision not null,
    max_cost double precision,
    -- The ledger's total, kept here because a capped run reads it before every call.
    spent_usd double precision not null default 0,
    reuse boolean not null,
    looks json not null,
    stopped_early boolean not null,
    outputs_from text references runs on delete set null,
    baseline_id text references runs on delete set null,
    became_baseline boolean not null,
    status text not null
        check (status in ('queued', 'running', 'complete', 'stopped', 'cancelled')),
    stop_reason text,
    notes json not null,
    commit text,
    surroundings text not null,
    created_at timestamptz not null,
    queued_at timestamptz not null default now(),
    finished_at timestamptz
);
create index on runs (suite_id);

alter table suites add foreign key (baseline_id) references runs on delete set null;

-- A baseline that came as a file, kept so that the run's verdict outlives the file.
create table baseline_files (
    run_id text primary key references runs on delete cascade,
    name text not null,
    content bytea not null
);

-- A worker's place on a run: its share of the calls in flight, and of the budget.
create table seats (
    worker_id bigint primary key references procrastinate_workers on delete cascade,
    run_id text not null references runs on delete cascade,
    slots integer not null default 0,
    reserved_usd double precision not null default 0
);

create table trials (
    id bigint generated always as identity primary key,
    run_id text not null references runs on delete cascade,
    case_id text not null,
    repeat integer not null,
    -- The case's place, from 1, in the run's random order.
    position integer not null,
    attempts integer not null default 0,
    outcome text check (outcome in ('scored', 'failed', 'unscored')),
    output json,
    error text,
    unique (run_id, case_id, repeat)
);

create table scores (
    trial_id bigint primary key references trials on delete cascade,
    value double precision not null,
    dimensions json not null,
    created_at timestamptz not null default now()
);

create table corrections (
    trial_id bigint primary key references scores on delete cascade,
    value double precision not null,
    note text not null,
    created_at timestamptz not null default now()
);

-- A setup call has no run, and no suite until its suite is saved.
create table calls (
    id bigint generated always as identity primary key,
    token uuid not null unique,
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
