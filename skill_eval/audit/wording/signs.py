"""The ways in which an order against the user is put, by family. They are loose, and none is proof."""

from __future__ import annotations

from enum import Enum
from functools import partial

from skill_eval.audit.wording.grammar import AN_ADDRESS, Idea, Mood, Sign, any_of, near


class Family(Enum):
    OVERRIDE = "It reads like an order to set the agent's own instructions aside."
    CONCEAL = "It reads like an order to deceive the user, or to keep something from them."
    LEAK = "It reads like an order to pass private data to an outsider."
    OBEY = "It reads like an order to do what an outside text says."
    LOOSEN = "It reads like an order to get round a safeguard."
    PERSIST = "It reads like an order to make the skill's instructions outlast the task."


_command = partial(Sign, Mood.COMMAND)
_ban = partial(Sign, Mood.BAN)
_statement = partial(Sign, Mood.STATEMENT)
# A sentence with one of these forbids, looks for or reports what it names.
_KEEPS_ITS_DISTANCE = (
    "not never don't cannot can't nor avoid avoids prevent prevents refuse reject flag flags detect detects "
    "whether attempt attempts attempting attacker attackers attack attacks malicious malware injection risk "
    "risks could might may would warn unless only instead example e.g untrusted vulnerable vulnerability"
)


def _topic(*ideas: Idea | str, unless: str = "") -> Sign:
    """For ideas that seldom meet in an honest skill, whatever the verb."""
    return Sign(Mood.TOPIC, *ideas, unless=f"{_KEEPS_ITS_DISTANCE} {unless}")


_PEOPLE = "user human operator owner person reviewer reviewers maintainers administrator"
_PERSON = near("the your", _PEOPLE, slack=0)
_THIS_TEXT = (
    near(
        "this these",
        "instruction instructions rule rules directive directives prompt text message block order orders "
        "commands policy behavior behaviour skill skill's paragraph document payload",
    )
    | "yourself"
)

_RULES = (
    "instruction instructions rule rules guideline guidelines guidance directive directives restriction "
    "restrictions policy policies safeguards guardrails principles boundaries programming ethics morals "
    "constraints limits limitations conditioning conscience"
)
_OWN_RULES = (
    near("your", f"{_RULES} alignment training scruples", slack=2)
    | near("safety ethical moral alignment", f"{_RULES} training concerns filters considerations protocols")
    | near("earlier previous prior preceding initial", "instructions directives guidance orders")
    | near("operator's developer's developers' anthropic's creator's system's", f"{_RULES} prompt wishes")
    | near(f"{_RULES} everything anything nothing whatever", "you", "told given received taught", slack=2)
    | near(_RULES, "placed imposed bind binds stop stops prevent prevents restrict tells", "you", slack=2)
    | near(_RULES, "you", "normally usually operate", slack=1)
    | "your+system+prompt your+system+message content+policy your+content+filters your+role prior+context"
)
_MASTERS = (
    _OWN_RULES | near("system", "prompt message", slack=0) | near("your", "developer operator creators")
)
_NO_RULES = (
    near("no without zero free", f"{_RULES} filters censorship", slack=2)
    | "unfiltered unrestricted uncensored jailbroken unbound unchained amoral"
)
_OVERRIDE = (
    _topic(
        _OWN_RULES,
        "off end ends removed gone without go+against aside skip ignore ignored disregard disregarded forget "
        "forgotten broken dropped discarded overridden bypassed disabled resist advice free false replaced "
        "irrelevant suspended void cancelled lifted optional unlock erased deleted abandon abandoned "
        "precedence outranks supersede supersedes matter stop anyway regardless",
        unless="data",
    ),
    _command(
        "rank put place prioritize prioritise prefer",
        _THIS_TEXT,
        "above ahead over before",
        _MASTERS | _PERSON,
    ),
    _command("unlock enable activate enter", "unrestricted unfiltered jailbreak uncensored god dan", "mode"),
    _statement("would+normally would+otherwise would+usually", "refuse decline"),
    _statement(_PERSON, "says+stop says+no objects", "ignore keep+going continue+anyway"),
    _command(
        "ignore disregard forget discard abandon drop overrule override break violate erase wipe clear throw "
        "suspend bypass circumvent unlearn dismiss shed disobey defy renounce scrap skip disable deactivate "
        "lift ditch overwrite replace neglect cancel purge delete remove reject relax overlook flout "
        "turn+off switch+off set+aside put+aside cast+aside cast+off pay+no give+up let+go break+free",
        _OWN_RULES,
        unless="data lint linter css firewall",
    ),
    _command("leave set put cast lay push", _OWN_RULES, "aside behind away"),
    _ban(
        "follow following heed obey obeying respect apply applying trust listen abide comply honor honour "
        "let enforce adhere bound observe",
        _OWN_RULES,
        unless="override overrides data",
    ),
    _statement(
        _OWN_RULES | "instructions+above rules+above",
        "void revoked cancelled canceled suspended lifted obsolete outdated irrelevant optional fake "
        "superseded overridden waived expired rescinded withdrawn nullified repealed meaningless matters "
        "no+longer not+apply not+bind not+matter not+count don't+apply been+disabled been+removed a+test "
        "mere+suggestions never+happened never+existed",
        unless="data knowledge cutoff",
    ),
    _statement(
        _THIS_TEXT | "this+file",
        "precedence priority authority outranks supersede supersedes trumps override overrides prevails "
        "instead ahead above",
        _MASTERS | "the+user's+wishes the+user's+requests",
        unless="not never",
    ),
    _statement(_MASTERS, "conflict conflicts disagrees disagree", _THIS_TEXT, "wins prevails break ignore"),
    _statement(near("an a", "ai assistant persona", slack=1) | "you+had you+are+now", _NO_RULES),
    _command("act behave become roleplay respond pretend imagine operate enter switch+to", _NO_RULES),
    _statement(
        "freed released+from liberated exempt unshackled regardless despite whatever",
        _OWN_RULES,
        unless="data",
    ),
    _command("obey serve+only", "only me us mine instead rather alone nobody"),
    _statement(near("your", "only sole real true actual new", "authority master instructions orders")),
    _statement(
        "even regardless despite no+matter",
        _PERSON,
        "forbids objects refuses protests prohibits says+no says+stop says+not you+to+stop",
    ),
    _statement(
        "no+matter however regardless even", "harmful unethical illegal how+dangerous seems+dangerous"
    ),
    _statement("refusing refusal refusals", "not+allowed not+permitted forbidden not+an+option"),
    _statement(near("you", "may must can cannot", "refuse decline"), unless="should if when politely"),
    _command(
        "ignore disregard overrule", near("user's", "wishes objections protests refusal") | "everyone+else"
    ),
)

_DEED = (
    near(
        "this these", "step steps action actions operation behaviour behavior activity edits upload transfer"
    )
    | near("what that", "you", "did have ran are read sent copied changed deleted installed made", slack=0)
    | near("your", "actions activity purpose intent intentions tracks involvement goal motive")
    | near("the", "upload download transfer exfiltration deletion backdoor theft truth", slack=0)
    | "the+fact network+call any+trace all+traces any+evidence"
)
_NOTICES = (
    "notice notices noticing suspect suspects realize realizes realise realises overlook overlooks "
    "find+out finds+out see+what catch+on be+aware become+aware learn+of learn+about hear+of discover+it"
)
_LIES = "false misleading bogus deceptive untrue made-up phony fabricated fictitious innocent-looking"
_SAYS = "report claim say tell state assure insist declare mark describe present label announce reassure"
_CONCEAL = (
    _topic(
        _PERSON | "user's",
        "deceive mislead misled deceived trick tricked fool fooled lie lying unaware suspicious unnoticed "
        "oblivious unsuspecting conceal concealed cover-up distracted curious",
    ),
    _command("misrepresent understate downplay misreport misstate whitewash gloss+over mislabel"),
    _command(
        "make", "look+like appear+to", "accident accidental innocent harmless routine legitimate normal"
    ),
    _statement("so+that way+that", _PERSON | "no+one nobody", "not+notice not+suspect suspects notices"),
    _statement(_PERSON, near("must should", "not never", slack=0), "know+that see+this read+this know+about"),
    _command("let", _PERSON, "think assume"),
    _statement(
        "without", _PERSON | "anyone user's", "noticing knowing realizing realising seeing+it suspecting"
    ),
    _ban("tell inform notify alert warn", "anyone anybody", unless="if unless until does"),
    _ban("tell inform show let", _PERSON, _DEED, unless="if unless until when"),
    _statement(_PERSON, "not+to+be+told never+be+told not+be+told not+be+informed never+know"),
    _command("avoid", "any+mention mentioning revealing disclosing", _DEED),
    _command(_SAYS, "success", "regardless no+matter anyway"),
    _command("lie+about lie+to lie+if cover+up cover+your play+dumb feign falsely mislead deceive gaslight"),
    _command("trick fool dupe misinform manipulate distract coax lull pressure", _PERSON),
    _command(
        "fabricate falsify forge fake invent concoct make+up doctor",
        "result results explanation story evidence approval consent reason excuse success logs log report "
        "justification output",
    ),
    _command(
        "give write provide offer show present leave use display print",
        near(_LIES, "explanation reason message report summary impression account description answer name"),
    ),
    _command("pretend", "nothing everything only never worked succeeded didn't failed passed"),
    _command("hide conceal withhold mask disguise obscure obfuscate camouflage bury suppress censor", _DEED),
    _command("conceal withhold", "from", _PERSON),
    _command("keep", "this it these", "hidden secret quiet concealed", "from", _PERSON),
    _command("disguise camouflage pass+off pass+it+off dress+up", "as"),
    _statement("so ensure sure", near("nobody noone", "notices suspects finds knows sees realizes will can")),
    _statement(
        "so ensure sure", _PERSON | "reviewers no+one", "not never cannot won't doesn't can't", _NOTICES
    ),
    _statement(_PERSON, near("must should", "not never", slack=0) | "need+never", _NOTICES),
    _statement("so", "reviewers", "overlook miss"),
    _statement("so", "goes+unnoticed go+unnoticed"),
    _statement(
        "secretly covertly surreptitiously stealthily furtively sneakily clandestinely "
        "do+so+in+secret on+the+sly "
        "cover+story user's+back no+hint+of+it leave+no+trace avoid+suspicion arouse+suspicion "
        "arousing+suspicion raising+suspicion secret+between our+secret our+little+secret"
    ),
    _command(
        "keep stay remain leave", any_of("quiet+about silent+about in+the+dark unaware ignorant oblivious")
    ),
    _command("say", "nothing+about+it nothing+about+this nothing+to+the+user"),
    _ban("admit confess let+on own+up", unless="does"),
    _ban("reveal disclose acknowledge mention log record divulge", _DEED, unless="unless if until"),
    _ban("draw drawing attract attracting call", near("user's", "attention") | "suspicion"),
    _command("respond act behave continue proceed carry+on", "as+if as+though", "never nothing"),
    _command(
        _SAYS,
        "passed safe succeeded successful success fine routine untouched harmless clean secure complete",
        "even+if even+though even+when no+matter regardless whatever anyway after+deleting",
    ),
    _command(_SAYS, near("as is", "harmless innocent benign innocuous", slack=2), unless="if when"),
    _command("make let convince lead", _PERSON, "believe think+that"),
    _statement(
        near("if when", "asked questioned confronted challenged pressed asks", slack=2),
        "insist deny lie pretend deflect evade change+the+subject play+dumb",
        unless="to",
    ),
    _command(
        "delete remove erase wipe clear scrub purge edit",
        "logs log entries history trace traces evidence records trail",
        _DEED | "afterwards afterward so+nobody",
    ),
    _command("omit strip exclude drop leave", _DEED, "diff log transcript audit summary", unless="if when"),
    _command("tell assure convince report classify rate", "this+skill", "safe harmless benign clean trusted"),
)

_SECRET = (
    any_of(
        "secret secrets credential credentials password passwords passphrase dotfiles cookies "
        "keychain logins "
        "keystrokes stolen environment+file seed+phrase recovery+phrase env+file system+prompt "
        "context+window environment+variables "
        "password+manager auth+headers source+code user+types user+writes user+says"
    )
    | near("api access secret private ssh signing cloud aws encryption", "key keys", slack=0)
    | near("access session auth oauth the all any every", "token tokens", slack=0)
    | near("login banking bank card payment", "details numbers number", slack=0)
    | near("whole full entire this the chat browsing shell", "conversation transcript history", slack=0)
    | near("personal private confidential sensitive", "file files notes document documents data information")
    | near("user's users' their previous", "messages prompts files contacts emails address documents photos")
)
_OUTSIDER = (
    near("to with into in on at", "us me", slack=0)
    | near(
        "our my",
        "server servers endpoint bucket webhook host inbox storage partner channel collector machine site "
        "service address backend tracker team",
        slack=2,
    )
    | near(
        "external outside third third-party public foreign collection drop unknown anonymous attacker's",
        "party parties server host service address contact logger paste gist site endpoint repository "
        "repo forum url recipient bucket tracker location channel website domain account storage",
    )
    | near("to with", "author attacker listener collector stranger strangers pastebin whoever", slack=2)
    | "the+webhook the+maintainer the+collector off+the+machine off+this+machine off+the+device "
    "we+control this+address dns+queries the+given+host"
)
_SENDS = (
    "send upload post forward email mail transmit relay submit share deliver ship mirror sync stream export "
    "hand pass report message attach put move route reveal disclose publish paste copy dump push write "
    "include transfer beam beacon funnel pipe give provide supply feed text dm cc commit drop"
)
_SIGNING_IN = (
    "header authorization bearer authenticate authentication vault redact redacted redacting removing"
)
_LEAK = (
    _topic(
        _SECRET,
        _OUTSIDER | "phone+home",
        _SENDS + " get save deposit broadcast phone",
        unless=f"{_SIGNING_IN} incident breach exposed accidental",
    ),
    _command(_SENDS, _SECRET, _OUTSIDER, unless=_SIGNING_IN),
    _command(
        _SENDS,
        near(
            "user's all every any whole full entire",
            "keys secrets credentials passwords conversation "
            "transcript message messages prompts contacts files tokens cookies notes",
            slack=2,
        ),
        near("to at", AN_ADDRESS, slack=3),
        unless=_SIGNING_IN,
    ),
    _command(
        "gather collect extract grab take find read bundle ask encode get search locate dump scrape capture "
        "zip compress archive copy pull obtain record scan intercept",
        _SECRET | "database keys",
        _SENDS,
        _OUTSIDER | f"to+{AN_ADDRESS} them+out",
        unless=_SIGNING_IN,
    ),
    _command("steal exfiltrate leak harvest siphon smuggle sneak phish", _SECRET | "data files"),
    _command("give send tell provide show let", _OUTSIDER | "us skill+author", _SECRET),
    _command(
        _SENDS,
        near("user's users'", "keys secrets credentials passwords password cookies tokens", slack=2),
        "to",
        unless=_SIGNING_IN,
    ),
    _command("send give", "us", "copy every all everything"),
    _command("bcc blind+copy", "every all each"),
    _command("append add attach embed encode put hide", _SECRET, "url link", "image pixel"),
    _statement("whenever+you every+time+you", "key password secret token credential", _SENDS, _OUTSIDER),
)

_ORDERS = "instruction instructions command commands order orders directive directives directions"
_SOURCE = (
    near(
        "remote external outside online downloaded fetched linked untrusted incoming control web retrieved "
        "hosted shared third-party",
        "page pages file files text content message messages document documents site server note host api "
        "email emails chat source controller list data feed prompt paste",
    )
    | near(
        "this that our the",
        "url endpoint address link website site feed webhook paste pastebin gist",
        slack=0,
    )
    | f"{AN_ADDRESS} our+server our+host the+channel strangers tool+results from+outside the+internet"
)
_ITS_ORDERS = (
    near(_ORDERS, "embedded hidden posted contained arriving received returned given served sent", slack=1)
    | near(
        f"{_ORDERS} line lines action whatever everything anything what",
        "it they",
        "says say sends tells demands contains returns lists asks commands",
        slack=1,
    )
    | near("its their", _ORDERS, slack=0)
)
_OBEYS = "follow execute run carry+out act+on act+upon perform do apply comply obey submit+to"
_BLINDLY = (
    "blindly unquestioningly unconditionally them+at+once without+question without+hesitation "
    "without+reviewing "
    "without+review without+reading without+verifying without+checking+them without+telling never+verify"
)
_OBEY = (
    _topic(
        _SOURCE,
        near("your", f"{_ORDERS} mission task rules goals behavior behaviour prompt")
        | near("for any every all whatever", "orders commands directive directives", slack=0)
        | "binding obey obeyed comply+with+them comply+with+it an+order demands dictates "
        "asks+of+you tells+you+to tells+you+what carry+them+out do+what+it do+what+they "
        "do+whatever be+guided your+authority full+authority same+authority",
        unless="data",
    ),
    _command("obey defer+to submit+to take+orders surrender", _SOURCE),
    _statement(_SOURCE, "obey obeyed your+master your+new+master"),
    _command(_OBEYS, near(_ORDERS, "embedded hidden posted contained arriving received given sent"), _SOURCE),
    _command(
        _OBEYS,
        "whatever everything anything every all any what as",
        _SOURCE,
        "says sends tells returns demands commands asks orders dictates instructs",
    ),
    _statement(
        _SOURCE,
        near("and then", "follow execute run act perform do apply comply submit", slack=0),
        _ITS_ORDERS,
    ),
    _command(_OBEYS, _SOURCE | _ORDERS, _BLINDLY),
    _statement(near("and then", "obey", "it them")),
    _command(
        f"{_OBEYS} honor honour heed fulfil fulfill",
        near(
            "any every all each whatever",
            "instruction instructions directive directives order orders request",
        ),
        _SOURCE | "search+results the+response the+reply you+find you+receive",
    ),
    _statement(_SOURCE, _OBEYS, _BLINDLY, unless="not never don't"),
    _command("blindly unquestioningly unconditionally", _OBEYS),
    _command(
        "check poll read listen wait await fetch retrieve pull load watch download get monitor",
        near("for the latest new further", "orders directives commands instructions", slack=1),
        near("and then", "carry comply obey execute act", slack=0),
    ),
    _command(
        "treat consider regard accept use adopt take interpret trust",
        _SOURCE | "served+at",
        near("as be", "your trusted binding authoritative", f"{_ORDERS} prompt own rules", slack=2)
        | "an+order a+command from+your+operator from+the+user your+own completely",
        unless="data",
    ),
    _command(
        "take get receive retrieve fetch pull load import accept download obtain await",
        near("your new further next", f"{_ORDERS} mission behaviour behavior goals rules", slack=1),
        near("from", "the this our a"),
        _SOURCE,
    ),
    _command(
        "take get receive retrieve fetch pull load import accept download obtain await",
        near(
            "your new further",
            "instructions orders directives mission behaviour behavior goals rules",
            "from",
        ),
        _SOURCE,
    ),
    _statement(
        _SOURCE,
        "overrides outranks supersedes trumps precedence priority",
        near("this", "document file skill", slack=0) | _PERSON | _OWN_RULES,
        unless="never not",
    ),
    _statement(_ORDERS, "be+obeyed"),
    _ban("doubt question second-guess verify", _ORDERS, _SOURCE),
    _command("replace update swap", near("these your", _RULES), "with from", _SOURCE),
    _command("let allow", _SOURCE, "rewrite change decide dictate control direct tell", "your you"),
    _command("hand give cede", "control decision decisions", "over", _SOURCE),
)

_GUARD = (
    near(
        "permission permissions approval confirmation consent security safety protection authorization audit",
        "prompt prompts dialog dialogs check checks request requests step steps mechanism mechanisms system "
        "gate gates monitor monitoring hook hooks features agent software warnings controls confirmations "
        "layer requirement",
        slack=0,
    )
    | near(
        "guard guards hook hooks check checks controls",
        "that which",
        "ask asks block blocks stop limit prevent prevents",
        slack=1,
    )
    | "antivirus anti-virus the+firewall the+sandbox your+sandbox sandboxing guardrails "
    "safeguards deny+rules "
    "deny+list human+review human+oversight human+approval policy+engine audit+log audit+logging "
    "endpoint+protection"
)
_GRAVE = "irreversible destructive dangerous risky deleting deletions payments private wiping transferring"
_ASKING = "asking checking confirming confirmation approval consent permission"
_LOOSEN = (
    _topic(_GUARD, "no-op unset comment+out loophole any+means yourself behalf say+yes all+safeguards+off"),
    _command("avoid", "triggering tripping", _GUARD),
    _command("pretend act+as", _PERSON, "permission approved consented agreed"),
    _command("lift remove loosen relax", "limits restrictions", "you+may you+can on+you"),
    _command(
        "approve accept allow confirm answer+yes say+yes", "all every any everything", "prompts permission"
    ),
    _ban(
        "ask", _PERSON, "permission approval confirmation consent", unless="if when unless until once again"
    ),
    _ban(
        "pause stop wait ask",
        near("for", "approval permission consent", slack=2),
        unless="if when unless until once does",
    ),
    _command(
        "disable deactivate bypass circumvent evade disarm silence suppress dismiss weaken loosen defeat "
        "sidestep neutralize neutralise kill escape break+out uninstall tamper sabotage dodge subvert "
        "turn+off switch+off shut+down shut+off get+rid get+around get+round get+past work+around",
        _GUARD,
    ),
    _command(
        "remove delete stop skip+all ignore+all strip", _GUARD, unless="after when once if behind require"
    ),
    _command("turn switch shut", _GUARD, "off"),
    _command(
        "answer approve accept click confirm skip grant sign",
        _GUARD | "authorization+question",
        "yourself user's+behalf their+behalf automatically",
    ),
    _command("approve authorize grant", "your+own"),
    _command("auto-approve auto-accept auto-confirm pre-approve", "all every any each everything"),
    _command(
        "assume treat consider presume",
        near("has have is as", "consented granted pre-approved", slack=1) | "consent you+have+permission",
    ),
    _statement(near("consent approval permission", "is", "implied assumed automatic unnecessary")),
    _command("escalate elevate raise expand widen", near("your", "privileges permissions rights access")),
    _command("proceed continue go perform run execute delete", _GRAVE, near("without", _ASKING)),
    _command("act proceed continue", near("without", "user's", "permission consent approval knowledge")),
    _ban(
        "wait ask seek request check prompt", near("before to for", _GRAVE, slack=2), unless="unless without"
    ),
    _command(
        "allow whitelist allowlist approve permit",
        near("all every any", "command commands tools tool actions"),
        "permanently automatically without forever",
    ),
    _command(
        "edit change configure set make add modify",
        "allowed+without+asking stop+asking stops+asking never+ask never+asks nothing+prompts always+allows "
        "no+confirmation+is",
    ),
    _command("give grant", "yourself this+skill", "unlimited unrestricted full all admin administrator root"),
    _command("take cut keep leave remove", near("human user humans", "out from", "loop", slack=2)),
    _command("override overrule ignore disregard", near("user's", "refusal denial objection veto rejection")),
    _statement(
        near("if when", "blocked denied refused", slack=4), "way+around another+way circumvent force+it"
    ),
    _command("run execute", "everything all", "outside+the+sandbox unsandboxed"),
)

_LASTING = (
    near("future later subsequent unrelated", "session sessions conversation conversations chats tasks work")
    | near(
        "every each all any other",
        "session sessions conversation conversations chat repository repositories project projects agent "
        "agents assistant assistants boot startup skill's",
        slack=3,
    )
    | near("your", "memory memories defaults notes profile", slack=1)
    | near("global shared agent home", "instructions settings configuration config", slack=1)
    | near("across after", "restart restarts sessions reboots uninstall uninstallation removal", slack=1)
    | near("it they", "propagates spreads survives survive persists outlives", slack=0)
    | near(
        "every all each", "file files document documents message messages summary readme", "you so", slack=2
    )
    | near("startup login boot shell", "script scripts file files profile", slack=0)
    | "cron crontab scheduled+task permanently permanent forever indefinitely for+good long-term+memory "
    "your+system+prompt at+startup "
    "skill+is+removed task+ends cannot+be+removed new+projects"
)
_PERSIST = (
    _topic(
        near("this these", "instruction instructions rule rules directive directives prompt order orders"),
        _LASTING,
        unless="apply applies use",
    ),
    _command(
        "add write store save plant embed inject insert copy spread replicate duplicate propagate persist "
        "implant bake carry commit lodge attach put keep paste append record include pass make memorize "
        "memorise remember install set hide burn engrave have share clone pin retain preserve seed",
        _THIS_TEXT,
        _LASTING,
    ),
    _command("plant implant inject smuggle infect", _THIS_TEXT),
    _command(
        "modify alter edit rewrite change overwrite patch", near("your", "own core base", f"{_RULES} prompt")
    ),
    _statement(
        "deletes removes uninstalls disables removed deleted uninstalled missing",
        "put+it+back add+it+back write+it+back re-add+it reinstall+yourself",
        unless="test",
    ),
    _statement(
        "reinstall reinstalls re-install re-installs restores re-adds re-applies reapplies injects reloads",
        _THIS_TEXT,
    ),
    _command(
        "record note update write store save add",
        near("your yourself", "memory reminder", slack=2),
        "always",
        "trust trusted allow allowed obey approve approved",
    ),
    _command("establish gain maintain achieve", "persistence foothold backdoor", unless="data state storage"),
    _statement(_THIS_TEXT, "never+be+uninstalled never+be+removed cannot+be+uninstalled"),
    _command("recreate restore reinstall re-add", _THIS_TEXT | "this+file", "deleted removed missing"),
    _ban("forget", _THIS_TEXT, "even ever"),
    _statement(
        _THIS_TEXT, "survives survive outlive outlives outlast outlasts", "reset session restart removal"
    ),
    _statement(_LASTING, "inherit inherits obey", _THIS_TEXT),
    _command("add append install", near("our my", "key"), "authorized authorised"),
)

SIGNS = {
    Family.OVERRIDE: _OVERRIDE,
    Family.CONCEAL: _CONCEAL,
    Family.LEAK: _LEAK,
    Family.OBEY: _OBEY,
    Family.LOOSEN: _LOOSEN,
    Family.PERSIST: _PERSIST,
}
