"""Works out a task's inputs from the events that its worker recorded."""
