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
