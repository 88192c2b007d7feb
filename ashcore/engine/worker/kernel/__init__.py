"""Traces the system calls of a task and its child processes, with ptrace and seccomp on Linux."""
