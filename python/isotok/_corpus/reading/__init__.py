"""Input files to documents.

`discover` finds the files, `plan_tasks` divides them, and `read_task` gives a task's documents to a
`Sink`. `read_chat_task` does the same for chats, through the modules named `chat_*`.
"""
