"""What a process keeps beside the database: threads, broadcasts, presence and speech engines."""
