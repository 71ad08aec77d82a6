"""The form that starts an experiment, and the page that shows one."""
