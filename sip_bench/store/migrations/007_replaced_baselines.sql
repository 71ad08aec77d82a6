-- A baseline is run again when a provider serves another snapshot under its model's name.
alter table runs add replaces text references runs on delete set null;
