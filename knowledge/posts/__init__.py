"""Mail, chat text and files become a Post; a Post becomes repaired lines."""
