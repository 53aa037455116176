"""How much of a stranger's input is read. Each limit is well above the largest real skill."""

MIB = 1 << 20

FILE_BYTES = 16 * MIB
SKILL_BYTES = 128 * MIB  # all that is read of one skill, unpacked archives included
SKILL_FILES = 10_000
FOLDER_DEPTH = 32
ARCHIVE_DEPTH = 3  # archives within archives, and encodings within encodings
SOURCE_BYTES = 512 * MIB  # an archive or repository given on the command line, unpacked
SOURCE_FILES = 50_000
YAML_CHARS = 256 * 1024
YAML_DEPTH = 40
CLONE_SECONDS = 300
