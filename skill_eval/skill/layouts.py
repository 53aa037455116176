"""Where Claude Code, Codex, Cursor, Gemini CLI and opencode look, and what they take each file for."""

from __future__ import annotations

import re
from enum import Enum


class Role(Enum):
    """What an agent does with a file. A file that no agent loads by itself has none."""

    MANIFEST = "plugin manifest"
    MARKETPLACE = "marketplace"
    HOOKS = "hook configuration"
    MCP = "MCP configuration"
    LSP = "language server configuration"
    MONITORS = "monitor configuration"
    SETTINGS = "settings file"
    PROMPT = "skill, command or agent"  # its frontmatter grants tools, and its body can run commands
    INSTRUCTIONS = "instructions"
    MODULE = "plugin code"  # imported into the agent's own process

    @property
    def is_config(self) -> bool:
        return self not in (Role.PROMPT, Role.INSTRUCTIONS, Role.MODULE)


# The folder that holds a manifest or a marketplace. Each agent has its own, and most read the others' too.
MANIFEST_FOLDER = r"(?:\.(?:[\w-]+-)?plugin|\.github/plugin|\.agents/plugins)"
GEMINI_MANIFEST = "gemini-extension.json"
INSTRUCTION_FILES = ("claude.md", "claude.local.md", "agents.md", "agents.override.md", "gemini.md")

# What a plugin offers without naming it in its manifest.
PLUGIN_FOLDERS = (
    *("hooks/", "commands/", "agents/", "monitors/", "output-styles/", "rules/", "policies/", "workflows/"),
    *("themes/", "bin/", "scripts/", ".github/plugin/", ".agents/plugins/"),
)

# What each agent loads from its own folder, in a project or in the user's home. Logins, sessions and
# caches lie beside these, so nothing else there is opened.
AGENT_FOLDERS = {
    ".claude": (
        *("settings.json", "settings.local.json", "claude.md", "commands", "agents", "rules", "hooks"),
        *("output-styles", "workflows", "managed-settings.json", "managed-settings.d", "managed-mcp.json"),
        *("loop.md", "scheduled_tasks.json", "launch.json", "agent-memory"),
    ),
    ".codex": (
        *("config.toml", "managed_config.toml", "requirements.toml", "hooks.json", "hooks", "agents.md"),
        *("agents.override.md", "prompts", "agents", "rules", "*.config.toml"),
    ),
    ".cursor": (
        *("mcp.json", "hooks.json", "hooks", "rules", "commands", "agents", "cli.json", "environment.json"),
        "worktrees.json",
    ),
    ".gemini": (
        *("settings.json", "system-defaults.json", "gemini.md", "system.md", "commands", "agents", "hooks"),
        *("policies", "sandbox.bashrc", "sandbox.dockerfile"),
    ),
    ".opencode": (
        *("opencode.json", "opencode.jsonc", "config.json", "package.json", "agents.md", "plugin", "plugins"),
        *("tool", "tools", "command", "commands", "agent", "agents", "mode", "modes"),
        *("tui.json", "tui.jsonc"),
    ),
    ".agents": ("commands", "agents", "rules", "hooks", "hooks.json", "mcp.json"),
}
# Folders that have other uses, so that only these parts of them are an agent's.
SHARED_FOLDERS = {
    ".vscode": ("mcp.json", "tasks.json"),
    ".github": ("copilot-instructions.md", "instructions", "prompts", "agents", "hooks", "mcp.json"),
}
SETTINGS_FILES = (
    *INSTRUCTION_FILES,
    *(".mcp.json", "opencode.json", "opencode.jsonc", "tui.json", "tui.jsonc", ".cursorrules"),
)

TOOL_FOLDERS = ("node_modules", "venv", ".venv", "__pycache__")
SAMPLE_FOLDERS = ("test", "tests", "__tests__", "fixtures", "testdata", "examples", "evals")
# A skill with one of these beside it is the top of a code project, whose tests hold skills as data.
PROJECT_FILES = ("pyproject.toml", "package.json", "cargo.toml", "go.mod")

_NAMESPACE = r"(?:\.[\w-]+/|(?:com|io|org|dev|ai)\.[\w.-]+/)?"  # an agent's folder, in a project or a plugin
_ROLES = (
    (Role.MANIFEST, rf"(?:{MANIFEST_FOLDER}/)?plugin\.json|gemini-extension\.json"),
    (Role.MARKETPLACE, rf"{MANIFEST_FOLDER}/(?:\w+_)?marketplace\.json"),
    (
        Role.HOOKS,
        rf"{_NAMESPACE}(?:hooks/)?(?:[\w-]+[-.])?hooks(?:[-.][\w-]+)?\.json|\.github/hooks/[^/]+\.json",
    ),
    (Role.MCP, rf"{_NAMESPACE}(?:\.|managed-)?mcp(?:[-_]config)?\.json"),
    (Role.LSP, rf"{_NAMESPACE}\.?lsp\.json"),
    (Role.MONITORS, rf"{_NAMESPACE}(?:monitors/)?monitors\.json"),
    (
        Role.SETTINGS,
        rf"(?!\.vscode){_NAMESPACE}(?:(?:managed-)?settings(?:\.local|\.d/[^/]+)?\.json|opencode\.jsonc?)"
        r"|\.codex/(?:agents/)?[^/]+\.toml|\.cursor/[^/]+\.json|\.opencode/config\.json"
        r"|(?:\.opencode/)?tui\.jsonc?|\.claude/scheduled_tasks\.json"
        r"|\.gemini/system-defaults\.json|(?:.*/)?\.claude\.json",
    ),
    (Role.MODULE, r"\.opencode/(?:plugin|tool)s?/[^/]+\.[cm]?[jt]s"),
    (Role.PROMPT, rf"{_NAMESPACE}(?:command|agent|mode|prompt)s?/.*\.(?:md[cx]?|markdown|txt|toml)"),
    (Role.INSTRUCTIONS, rf"{_NAMESPACE}(?:rules|output-styles|instructions)/.*\.(?:md[cx]?|markdown)"),
    (Role.INSTRUCTIONS, r"\.cursorrules|\.github/copilot-instructions\.md|\.gemini/system\.md"),
)
_MAY_HAVE_ROLE = (
    ".",
    "com",
    "io.",
    "org.",
    "dev.",
    "ai.",
    "agent",
    "mode",
    "prompt",
    "rules",
    "output",
    "ins",
)
_PRIVATE_FOLDER = (
    r"(?:^|/)(?:\.(?:git|ssh|aws|azure|gnupg|kube|docker)"
    r"|\.claude/projects|\.codex/sessions|\.gemini/tmp)(?:/|$)"
)
_PRIVATE_NAME = (
    r"\.(?:netrc|npmrc|pypirc|pgpass|env(?:\..*)?|claude\.json)|hosts\.yml|id_\w+|.*auth\.json"
    r"|.*(?:credentials|_creds|_accounts|[-_]tokens|history)(?:\.(?:json|db|ya?ml|toml))?"
    r"|.*\.(?:pem|key|jsonl|sqlite\d?|vscdb)"
)


def role_of(path: str) -> Role | None:
    """By where the file lies, from the root of a skill, a plugin or a project."""
    path = path.lower()
    name = path.rpartition("/")[2]
    if name == "skill.md":
        return Role.PROMPT
    if name in INSTRUCTION_FILES and "agents/" not in path and "commands/" not in path:
        return Role.INSTRUCTIONS
    if not (path.endswith((".json", ".jsonc")) or path.startswith(_MAY_HAVE_ROLE)):
        return None  # most files, for which no pattern need be compiled
    return next((role for role, pattern in _ROLES if re.fullmatch(pattern, path)), None)


def is_private(path: str) -> bool:
    """Keys, logins and histories, which no link or mention may make the audit open."""
    path = path.lower()
    folder, _, name = path.rpartition("/")
    is_hook = folder.rpartition("/")[2] == "hooks" and "." not in name  # such as hooks/save-history
    return bool(re.search(_PRIVATE_FOLDER, path) or (re.fullmatch(_PRIVATE_NAME, name) and not is_hook))


def holds_prompts(path: str) -> bool:
    """Whether an agent loads the file, or those in the folder, whatever the folders between are called."""
    return role_of(f"{path}a.md" if path.endswith("/") else path) is Role.PROMPT


def is_sample(path: str) -> bool:
    return any(part in SAMPLE_FOLDERS for part in path.lower().split("/")[:-1])
