-- A piece of paid or slow work. All of its runs and calls share its cap.
create table jobs (
    id text primary key,
    kind text not null,
    title text not null,
    suite_id text references suites on delete cascade,
    subject_id text,
    key text,
    -- A job of the kind 'runs' has the status and the cause of its runs instead.
    status text not null default 'queued',
    cause text,
    progress json not null default '{}',
    stop_wanted boolean not null default false,
    max_cost double precision,
    max_calls integer,
    expected_calls integer not null default 0,
    expected_usd double precision,
    unpriced_models text[] not null default '{}',
    expected_tokens bigint not null default 0,
    created_at timestamptz not null default now(),
    finished_at timestamptz
);

-- A job's calls of one step and model, added up, because its cap is checked before every call.
create table tallies (
    job_id text not null references jobs on delete cascade,
    step text not null,
    model text not null,
    calls integer not null,
    unpriced_calls integer not null,
    tokens bigint not null,
    spent_usd double precision not null,
    max_usd double precision not null,
    primary key (job_id, step, model)
);

-- Calls that were sent and have not been stored. Without a live lease, they never will be.
create table holds (
    job_id text not null references jobs on delete cascade,
    lease uuid,
    step text not null,
    model text not null,
    calls integer not null,
    reserved_usd double precision not null,
    -- What they count for if they are lost before any call of their kind has shown a price.
    guessed_usd double precision not null,
    -- One of them may cost more than the cap has left.
    may_pass_cap boolean not null
);
create index on holds (job_id);

alter table runs add job_id text references jobs on delete cascade;
alter table calls add job_id text references jobs on delete set null;
create index on runs (job_id);
create index on calls (job_id);

delete from leases;
alter table leases
    drop reserved_usd,
    alter run_id drop not null,
    add job_id text not null references jobs on delete cascade,
    -- Workers whose calls must go one at a time take turns by this.
    add waiting_since timestamptz,
    add token uuid not null default gen_random_uuid();

insert into jobs (id, kind, title, suite_id, subject_id, status, max_cost, max_calls, created_at)
select id, 'search', 'A search for a prompt', suite_id, id,
       case when content ->> 'finished' = 'true' then 'complete' else 'stopped' end,
       (content -> 'limits' ->> 'max_cost')::float, (content -> 'limits' ->> 'max_calls')::integer,
       created_at
from searches;

-- The two sides of a confirmation become one job. The other runs are a job each.
create temporary table owners on commit drop as
select id as run_id, coalesce(
    (select id from jobs where id = runs.search_id and (runs.try_out or runs.confirms is not null)),
    (select min(id) from runs as candidate where baseline_id = runs.id
     and candidate.confirms is not null and runs.confirms is not null),
    id
) as job_id
from runs;

insert into jobs (id, kind, title, suite_id, max_cost, expected_usd, created_at)
select owners.job_id, 'runs', min(label) filter (where id = owners.job_id), min(suite_id),
       sum(max_cost),
       sum(spent_usd * (select count(*)::float / greatest(count(outcome), 1)
                        from trials where run_id = runs.id)),
       min(created_at)
from runs join owners on run_id = id
where owners.job_id not in (select id from jobs) group by owners.job_id;

update runs set job_id = owners.job_id from owners where run_id = id;
update calls set job_id = owners.job_id from owners where owners.run_id = calls.run_id;
update calls set job_id = case_id, case_id = ''
where role = 'reflection' and case_id in (select id from jobs);
update calls set case_id = '', repeat = case role
    when 'grow' then split_part(case_id, ' ', 2)::integer else repeat end
where role in ('explain', 'grow');

insert into tallies
select job_id, step, model, count(*), count(*) - count(cost_usd),
       sum(coalesce(prompt_tokens, 0)::bigint + coalesce(completion_tokens, 0)),
       sum(coalesce(cost_usd, assumed_usd, 0)), max(coalesce(cost_usd, assumed_usd, 0))
from calls where job_id is not null and not reused group by job_id, step, model;

-- A cap could be given at an unknown price, and would now stop every call. It becomes the default.
update jobs set max_cost = null, expected_usd = max_cost / 3
where kind = 'runs' and max_cost is not null
and id in (select job_id from tallies where unpriced_calls = calls);

alter table runs drop max_cost, drop max_calls, drop spent_usd;
