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
