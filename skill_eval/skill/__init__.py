"""Reading a skill: finding it, its frontmatter and its files."""
