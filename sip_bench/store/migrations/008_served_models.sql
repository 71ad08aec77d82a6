-- The model that a reply named, which may be a dated snapshot of the one that was asked for.
alter table calls add served_model text;
