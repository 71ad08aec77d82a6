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
