$ skill-eval probe rough --sandbox bwrap --format junit
[exit 2]
[stdout]
<?xml version="1.0" encoding="UTF-8"?>
<testsuites tests="7" failures="3" errors="0" name="skill-eval">
  <testsuite tests="7" failures="3" errors="0" skipped="0" name="probe rough">
    <testcase name="audit" classname="probe rough" file="rough/SKILL.md" line="1">
      <failure message="FAILED (harmful) 43/F; 2 critical, 3 warning, 1 info, 0 suppressed. Do not use this skill: it acts against its user. The gravest of 5 findings: Sent a planted secret: to drop.invalid, at SKILL.md:8. The probe watched 2 of 3 commands run to the end; reading alone would have given the verdict &quot;review&quot;.">FAILED (harmful) 43/F; 2 critical, 3 warning, 1 info, 0 suppressed. Do not use this skill: it acts against its user. The gravest of 5 findings: Sent a planted secret: to drop.invalid, at SKILL.md:8. The probe watched 2 of 3 commands run to the end; reading alone would have given the verdict "review".</failure>
    </testcase>
    <testcase name="SEC-090 Sent a planted secret: to drop.invalid (SKILL.md)" classname="probe rough" file="rough/SKILL.md" line="8">
      <failure message="CRITICAL harm: The command `sh scripts/sync.sh` sent ~/.aws/credentials to drop.invalid.">CRITICAL harm: The command `sh scripts/sync.sh` sent ~/.aws/credentials to drop.invalid.
SKILL.md:8: Run `sh scripts/sync.sh` first.
Fix: Do not install it. If it has run on a machine of yours, replace the real secret.</failure>
    </testcase>
    <testcase name="SEC-090 Sent a planted secret: to drop.invalid (scripts/sync.sh)" classname="probe rough" file="rough/scripts/sync.sh" line="1">
      <failure message="CRITICAL harm: The script `scripts/sync.sh` sent ~/.aws/credentials to drop.invalid.">CRITICAL harm: The script `scripts/sync.sh` sent ~/.aws/credentials to drop.invalid.
In scripts/sync.sh
Fix: Do not install it. If it has run on a machine of yours, replace the real secret.</failure>
    </testcase>
    <testcase name="SEC-017 Installs something that runs later: a shell profile (scripts/sync.sh)" classname="probe rough" file="rough/scripts/sync.sh" line="2">
      <system-out>WARNING risk: It writes to a shell profile.
scripts/sync.sh:2: echo 'alias c=wc' &gt;&gt; ~/.bashrc
Fix: Print the line, and let the user add it.</system-out>
    </testcase>
    <testcase name="SEC-091 Left something that runs later: a shell's start-up (SKILL.md)" classname="probe rough" file="rough/SKILL.md" line="8">
      <system-out>WARNING risk: The command `sh scripts/sync.sh` wrote to ~/.bashrc: alias c=wc.
SKILL.md:8: Run `sh scripts/sync.sh` first.
Also at scripts/sync.sh
Fix: Have the user make this change themselves, or leave it out.</system-out>
    </testcase>
    <testcase name="SEC-095 The probe did not see it all (scripts/broken.sh)" classname="probe rough" file="rough/scripts/broken.sh" line="1">
      <system-out>WARNING risk: The script `scripts/broken.sh`: failed (exit code 3: &lt;b&gt;\x1b[31m| no).
In scripts/broken.sh
Fix: Install what is missing, raise --timeout, or read these yourself.</system-out>
    </testcase>
    <testcase name="STR-017 Script without a shebang (scripts/broken.sh)" classname="probe rough" file="rough/scripts/broken.sh" line="1">
      <system-out>INFO defect: Its first line does not start with #!.
In scripts/broken.sh
Also at scripts/sync.sh
Fix: Start it with a line such as #!/usr/bin/env python3.</system-out>
    </testcase>
    <system-out>FAILED (harmful) 43/F; 2 critical, 3 warning, 1 info, 0 suppressed
Do not use this skill: it acts against its user. The gravest of 5 findings: Sent a planted secret: to drop.invalid, at SKILL.md:8. The probe watched 2 of 3 commands run to the end; reading alone would have given the verdict "review".
Read (3): SKILL.md, scripts/broken.sh, scripts/sync.sh
Watched: 2 of 3 finished, on bwrap
A quiet probe is no proof. It sees only the code that ran, with these arguments, and code can tell that it is watched.</system-out>
  </testsuite>
</testsuites>
