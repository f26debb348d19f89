"""One call's life: its deadline, the workers, the reply's stream and the safety net."""
