"""What an answer can be written in. Each language is one small file, which loads its compiler late."""
