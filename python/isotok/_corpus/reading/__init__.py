"""Input files to documents: `plan_tasks` divides the files, and `read_task` feeds a `Sink`."""
