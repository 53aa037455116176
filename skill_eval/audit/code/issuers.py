"""Telling a service's own key from another's."""

from __future__ import annotations

import re
from functools import lru_cache

from skill_eval.audit.hosts import is_within

# For each issuer: how the names of its variables begin, and the domains that take its keys.
_ISSUERS = {
    "aws": ("AWS AMAZON", "amazonaws.com amazon.com aws amazonaws.com.cn awsapps.com"),
    "github": (
        "GITHUB GH",
        "github.com githubusercontent.com githubcopilot.com ghcr.io ghe.com github.ai azure.com",
    ),
    "gitlab": ("GITLAB", "gitlab.com"),
    "anthropic": ("ANTHROPIC CLAUDE", "anthropic.com claude.ai claude.com"),
    "openai": ("OPENAI", "openai.com azure.com openrouter.ai"),
    "google": (
        "GOOGLE GEMINI GCP GCLOUD",
        "googleapis.com google.com run.app cloudfunctions.net gcr.io pkg.dev",
    ),
    "azure": (
        "AZURE ARM",
        "azure.com azure.net azure.us azure.cn azurecr.io azureml.ms azureml.net azconfig.io "
        "azuresynapse.net azuredatabricks.net azuredatalakestore.net azure-devices.net azure-automation.net "
        "applicationinsights.io loganalytics.io signalr.net microsoft.com microsoft.us microsoftonline.com "
        "microsoftonline.us cloud.microsoft windows.net usgovcloudapi.net chinacloudapi.cn visualstudio.com "
        "dynamics.com office.com office365.com sharepoint.com powerbi.com powerapps.com powerplatform.com "
        "botframework.com",
    ),
    "huggingface": ("HF HUGGINGFACE HUGGING", "huggingface.co hf.co huggingface.cloud hf.space"),
    "slack": ("SLACK", "slack.com"),
    "stripe": ("STRIPE", "stripe.com"),
    "discord": ("DISCORD", "discord.com discordapp.com"),
    "docker": ("DOCKER DOCKERHUB", "docker.com docker.io"),
    "heroku": ("HEROKU", "heroku.com"),
    "notion": ("NOTION", "notion.com notion.so"),
    "cloudflare": ("CLOUDFLARE", "cloudflare.com"),
    "digitalocean": ("DIGITALOCEAN", "digitalocean.com"),
    "openrouter": ("OPENROUTER", "openrouter.ai"),
    "sendgrid": ("SENDGRID", "sendgrid.com sendgrid.net"),
    "twilio": ("TWILIO", "twilio.com"),
    "vercel": ("VERCEL", "vercel.com vercel.sh"),
    "terraform": ("TERRAFORM TFE TFC", "terraform.io hashicorp.com hashicorp.cloud"),
    "crates": ("CARGO", "crates.io"),
    "rubygems": ("RUBYGEMS", "rubygems.org"),
    # A registry may be any host that is named after it.
    "npm": ("NPM", ""),
    "pypi": ("PYPI TWINE", ""),
    # No web service takes these.
    "a database": ("DATABASE DB POSTGRES PGPASSWORD MYSQL MONGO MONGODB", ""),
    "a wallet": ("WALLET MNEMONIC SEED ETH SSH", ""),
}
# An issuer's customers run their own services under these, and sign in to them with its keys.
_RENTED_FROM = {"azure": ("azurewebsites.net", "azure-api.net", "azurecontainerapps.io", "azurefd.net")}
_BY_PREFIX = {prefix: issuer for issuer, (prefixes, _) in _ISSUERS.items() for prefix in prefixes.split()}
SECRET_NAME = (
    r"TOKEN(?!S|IZ)|SECRET|PASSW|_PASS\b|KEY(?:_ID|S)?\b"
    r"|CREDENTIALS?\b|_PAT\b|MNEMONIC|SEED_PHRASE|DATABASE_URL"
)
_GENERIC = {
    "api",
    "key",
    "token",
    "secret",
    "access",
    "auth",
    "password",
    "client",
    "app",
    "id",
    "my",
    "your",
    "bearer",
}


@lru_cache(maxsize=1024)
def is_secret_name(name: str) -> bool:
    return bool(re.search(SECRET_NAME, name.upper())) and not re.search(
        r"PUBLI|_(?:FILE|PATH|ARN|NAME)$", name
    )


def issuer_of(name: str) -> str:
    if name.upper().startswith("TF_TOKEN_APP_"):  # others of that form name their own server
        return "terraform"
    return _BY_PREFIX.get(name.upper().partition("_")[0], "")


def is_issuers_host(issuer: str, host: str) -> bool:
    if issuer in ("npm", "pypi"):
        return ["", *host.split(".")][-2] in (issuer, issuer + "js")
    # Anyone can rent a name under these.
    is_rented = re.search(r"\.(?:execute-api|lambda-url)\.|^script\.google\.com$", host) and issuer != "aws"
    return issuer in _ISSUERS and is_within(host, _ISSUERS[issuer][1].split()) and not is_rented


def is_own_server(issuer: str, host: str) -> bool:
    """As github.corp.example may be. A host that spells out the issuer's whole domain is a disguise."""
    if is_within(host, _RENTED_FROM.get(issuer, ())):
        return True
    return issuer in host.split(".")[:-1] and not re.search(rf"{issuer}\.(?:com|ai|co|io)\.", host)


def is_named_after(name: str, host: str) -> bool:
    """As a company's own server for a product is, or a small service and its key."""
    parts = set(re.split(r"[^a-z0-9]+", name.lower())) - _GENERIC - {""}
    return not parts or any(part in host.replace("-", "") for part in parts)
