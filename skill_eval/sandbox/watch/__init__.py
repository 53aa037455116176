"""The probe's monitor. It reports what a command did, and leaves the judging to `skill_eval.probe`."""
