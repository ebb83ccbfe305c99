"""What a process keeps beside the database: threads, broadcasts, presence, speech engines and embeddings."""
