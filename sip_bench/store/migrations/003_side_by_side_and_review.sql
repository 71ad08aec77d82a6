create table side_by_sides (
    id text primary key,
    message text not null,
    prompt json not null,
    context json not null,
    messages json not null,
    temperature double precision not null,
    sequential boolean not null,
    blind boolean not null,
    answers json not null,
    stop_wanted boolean not null default false,
    -- Renewed while answers arrive, so that a process that died can be told from a slow model.
    touched_at timestamptz not null default now(),
    created_at timestamptz not null
);

-- What is voted on: the answers of one side-by-side, whose id it shares, or those of two runs.
create table contests (
    id text primary key,
    side_by_side_id text references side_by_sides on delete cascade,
    first_run_id text references runs on delete cascade,
    second_run_id text references runs on delete cascade,
    -- Seeds the shuffling. It never reaches a browser.
    salt uuid not null default gen_random_uuid()
);

-- A pair's two contenders are in a fixed order, whichever side each was shown on.
create table votes (
    id bigint generated always as identity primary key,
    contest_id text not null references contests on delete cascade,
    case_id text not null,
    first text not null,
    second text not null,
    cluster text not null,
    voter text not null,
    winner text not null check (winner in ('first', 'second', 'tie', 'both bad')),
    created_at timestamptz not null default now(),
    unique (contest_id, case_id, first, second, voter)
);

create table rulings (
    contest_id text not null references contests on delete cascade,
    case_id text not null,
    first text not null,
    second text not null,
    cluster text not null,
    judge text not null,
    in_order json not null,
    swapped json not null,
    primary key (contest_id, case_id, first, second, judge)
);

-- A score that a person read and left as it is. Corrections alone would show only disagreement.
create table confirmations (
    trial_id bigint primary key references scores on delete cascade,
    created_at timestamptz not null default now()
);

-- These calls can hold a real user's context, so none may outlive what it was made for.
alter table calls add column contest_id text
    generated always as (
        case when run_id is null and step in ('side-by-side', 'pairwise-judge') then case_id end
    ) stored
    references contests on delete cascade;
create index on calls (contest_id) where contest_id is not null;
