"""What each library call and each program does."""
