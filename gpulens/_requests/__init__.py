"""What a client may ask for. Each request checks its arguments, fills in defaults and runs a task.

An API function and the command of the same name make the same request.
"""
