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
create table owners as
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
drop table owners;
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

-- A suite owns its prompts, guards and musts, and its name is unique.
alter table suites
    add prompts json not null default '{}',
    add safeguards json not null default '{}';
update suites set name = name || ' (' || id || ')'
where exists (
    select from suites as newer
    where newer.name = suites.name and (newer.created_at, newer.id) > (suites.created_at, suites.id)
);
create unique index on suites (name);
-- It starts with its baseline's guards and musts, and with every must that another run was given.
update suites set safeguards = json_build_object(
    'metrics', (
        select coalesce(json_agg(metric), '[]') from (
            select distinct on (metric ->> 'name') metric
            from runs, json_array_elements(metrics) as metric
            where suite_id = suites.id and (
                metric ->> 'role' = 'must'
                or metric ->> 'role' = 'guard' and runs.id = suites.baseline_id
            )
            order by metric ->> 'name', runs.id = suites.baseline_id desc, number desc
        ) as kept
    ),
    'allowances', coalesce((select allowances from runs where id = suites.baseline_id), '{}')
);
alter table suites add baseline_chosen_at timestamptz not null default 'epoch';
update suites set baseline_chosen_at = runs.created_at
from runs where runs.id = suites.baseline_id and not became_baseline;

-- The suite whose winner last took a prompt's label `production`. Other suites keep their own.
create table promotions (
    name text primary key,
    text text not null,
    suite_id text not null
);
insert into promotions
select distinct on (labelled.name) labelled.name, text, suites.id
from prompt_labels as labelled join prompt_versions using (name, version), suites
join runs on runs.id = suites.baseline_id and not became_baseline
where labelled.label = 'production' and variant -> 'prompts' -> labelled.name ->> 'text' = text
and variant -> 'prompts' -> labelled.name ->> 'label' is distinct from 'production'
order by labelled.name, runs.number desc;

-- One decision. The runs that shared a job become one, and each other run is its own.
create table experiments (
    id text primary key,
    suite_id text not null references suites on delete cascade,
    job_id text not null references jobs on delete cascade,
    title text not null,
    picks boolean not null default false,
    confirms_winner boolean not null default false,
    from_file boolean not null default false,
    request text,
    merge_base text,
    created_at timestamptz not null
);
insert into experiments (id, suite_id, job_id, title, created_at)
select distinct on (job_id) id, suite_id, job_id, label, created_at
from runs where search_id is null or not try_out order by job_id, number desc;

alter table runs
    -- The many small runs of a search decide nothing, and belong to no experiment.
    add experiment_id text references experiments on delete cascade,
    add rule json,
    -- Of its scores and its baseline's. Equal scores are no new try.
    add scores_hash text;
update runs set
    rule = json_build_object('goal', goal, 'margin', margin, 'attempt', attempt),
    experiment_id = (
        select id from experiments where job_id = runs.job_id and (search_id is null or not try_out)
    );
alter table runs alter rule set not null, drop goal, drop margin, drop attempt;
create index on runs (experiment_id);
update jobs set subject_id = experiments.id
from experiments where job_id = jobs.id and kind = 'runs';

-- A baseline is run again when a provider serves another snapshot under its model's name.
alter table runs add replaces text references runs on delete set null;

-- The model that a reply named, which may be a dated snapshot of the one that was asked for.
alter table calls add served_model text;

-- For a call that a recorded agent made: the token of the call of that agent. The parent is stored
-- last, and not at all if the agent was interrupted, so this is no foreign key.
alter table calls add parent uuid;
create index on calls (parent) where parent is not null;

-- What a label belongs to, beside its case's input: the truth, the answer and its calls of tools.
-- A restore drops only tables, so the function may be there already.
create or replace function answer_hash(truth json, output json, transcript json) returns text
language sql stable as $$
    select left(encode(sha256(convert_to(jsonb_build_array(
        truth::jsonb,
        output::jsonb,
        jsonb_path_query_array(transcript::jsonb, '$[*].tool_calls[*].function')
    )::text, 'UTF8')), 'hex'), 32)
$$;

-- Of several labels for one answer, the latest counts.
create table labels (
    id bigint generated always as identity primary key,
    input_hash text not null,
    answer_hash text not null,
    value double precision not null,
    low double precision not null,
    high double precision not null,
    note text not null,
    person text not null,
    blind boolean not null default false,
    created_at timestamptz not null default now()
);
create index on labels (input_hash);

insert into labels (input_hash, answer_hash, value, low, high, note, person, created_at)
select input_hash, answer_hash(truth, output, transcript), value,
       (metrics -> 0 -> 'judge' -> 'scale' ->> 0)::float,
       (metrics -> 0 -> 'judge' -> 'scale' ->> 1)::float,
       note, '', given.created_at
from (
    select trial_id, value, note, created_at from corrections
    union all
    select trial_id, value, '', confirmations.created_at
    from confirmations join scores using (trial_id) where metric = 'score'
) as given
join trials on trials.id = trial_id
join runs on runs.id = run_id
join cases on (cases.suite_id, version, cases.id) = (runs.suite_id, suite_version, case_id)
order by given.created_at;
drop table corrections, confirmations;

-- A label now counts in every run that has its answer and its scale.
update trials set points = labelled.points
from (
    select distinct on (trials.id) trials.id, value as points
    from labels
    join cases using (input_hash)
    join runs on (runs.suite_id, suite_version) = (cases.suite_id, version)
    join trials on (run_id, case_id) = (runs.id, cases.id)
    where outcome = 'scored' and answer_hash = answer_hash(truth, output, transcript)
    and jsonb_build_array(low, high) = (metrics -> 0 -> 'judge' -> 'scale')::jsonb
    order by trials.id, labels.id desc
) as labelled
where trials.id = labelled.id;

-- A random order of a comparison's pairs of answers, and the blind labels given in it.
create table samples (
    id text primary key,
    input_hashes text[] not null,
    content json not null,
    created_at timestamptz not null default now(),
    changed_at timestamptz not null default now()
);

-- A search for a rubric, and the cases whose labels tuned it, which can then no longer test it.
create table alignments (
    id text primary key,
    input_hashes text[] not null,
    content json not null,
    created_at timestamptz not null default now()
);
