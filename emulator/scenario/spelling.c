/* Moved to emulator/worker/step_yaml.c. */
