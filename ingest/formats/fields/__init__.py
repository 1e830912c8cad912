"""Fields that every reader fills in alike: frames, times, OS versions and identities."""
