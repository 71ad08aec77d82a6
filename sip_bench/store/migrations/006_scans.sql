-- The revision of the detector that found no personal data and no key in what the trial said.
-- Every other trial, with a finding or from before this column, is scanned when it is read.
alter table trials add column clean_by smallint;
-- The characters of its answer, so that a verdict need not load that to weigh its length.
alter table trials add column answer_length integer;
-- Finding clusters takes Python, so the program does that for these versions when it next opens.
alter table suite_versions add column lacks_clusters boolean not null default false;
update suite_versions set lacks_clusters = true
where suite_id in (select id from suites where kind = 'cases');
