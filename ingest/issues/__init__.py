"""What happens to issues: triage by people, regrouping, and the events of their history."""
