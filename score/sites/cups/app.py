"""The CUPS scheduler and its web pages, with invented printers, classes and jobs.

Every printer prints to /dev/null, and there is no backend that could find or reach another.
"""

import re
import shutil
import struct
import time
import urllib.request
from collections.abc import Iterator
from dataclasses import dataclass
from random import Random

import dumps
from common import CATEGORIES, TOWNS, Client, Command, Site

PORT = 18140

PACKAGES = ("cups", "cups-common", "cups-core-drivers", "cups-daemon")
LIBRARIES = ("libavahi-client3", "libgnutls30", "libgssapi-krb5-2", "libpaper1")
ROOMS = ("annex", "atrium", "cellar", "gallery", "loft", "office", "store", "yard")
MODELS = ("Quillon Laser 420", "Tessaly Inkjet 7", "Marlowe Label 58", "Orvane Plot 90")
USERS = ("oferrand", "troake", "ydemirci", "msool", "nhalabi", "pkovac", "iwren")
DOCUMENTS = ("estimate", "work order", "invoice", "shipping label")
FAULTS = ("Paper jam in tray 2", "Waiting for toner", "Fuser is being replaced")
PRINT_JOB, CANCEL_JOB, ACCEPT_JOBS = 0x02, 0x08, 0x4008
NOT_CONTENT = {
    "printers.conf*": "dumped as printers",
    "classes.conf*": "dumped as classes",
    "*.StateTime": "when a queue was last busy, which is only written with a later change",
    "job.Created": "zero until the job has been read back from its spool file",
}

# Anyone may read all jobs and manage the queues. What could open a port or name another
# host is kept for an account that does not exist.
SETTINGS = """\
Listen 127.0.0.1:{port}
ServerName localhost
WebInterface Yes
Browsing No
BrowseLocalProtocols none
DefaultShared No
DefaultEncryption Never
DirtyCleanInterval 0
MaxJobs 0
PreserveJobFiles Yes
<Location />
Order allow,deny
</Location>
<Location /admin/conf>
AuthType Basic
Require user no-such-account
</Location>
<Policy default>
JobPrivateAccess all
JobPrivateValues none
SubscriptionPrivateAccess all
SubscriptionPrivateValues none
<Limit CUPS-Add-Modify-Printer CUPS-Create-Local-Printer CUPS-Get-Devices>
AuthType Basic
Require user no-such-account
</Limit>
<Limit All>
Order deny,allow
</Limit>
</Policy>
"""
FOLDERS = """\
ServerRoot {state}/etc
ServerBin {state}/programs
StateDir {state}/run
CacheDir {state}/cache
RequestRoot {state}/spool
TempDir {state}/spool/tmp
DataDir {share}
DocumentRoot {share}/doc-root
AccessLog {state}/log/access_log
ErrorLog {state}/log/error_log
PageLog {state}/log/page_log
Printcap {state}/run/printcap
SystemGroup root
LogFileGroup lp
SyncOnClose No
"""
DRIVER = """\
*PPD-Adobe: "4.3"
*LanguageVersion: English
*LanguageEncoding: ISOLatin1
*ModelName: "{model}"
*NickName: "{model}"
*cupsFilter2: "text/plain text/plain 0 -"
*OpenUI *PageSize: PickOne
*DefaultPageSize: A4
*PageSize A4: ""
*CloseUI: *PageSize
*ImageableArea A4: "0 0 595 842"
*PaperDimension A4: "595 842"
"""


@dataclass(frozen=True)
class Printer:
    name: str
    team: str
    description: str
    location: str
    model: str
    fault: str  # why it is paused; empty if it is not


def printers() -> list[Printer]:
    """Three for each team in each room: more than the hundred of one page."""
    draw = Random("printers")
    return [
        Printer(
            name=f"{room}-{team}-{letter}",
            team=team,
            description=f"{team.title()} printer, asset P{draw.randrange(10**4, 10**5)}",
            location=f"{draw.choice(TOWNS)}, room {draw.randrange(100, 500)}",
            model=draw.choice(MODELS),
            fault=draw.choice(FAULTS) if draw.random() < 0.1 else "",
        )
        for room in ROOMS
        for team in CATEGORIES
        for letter in "abc"
    ]


def install(site: Site) -> None:
    site.apt_install(*LIBRARIES)
    packages = (*PACKAGES, "cups-server-common", "libcups2")
    site.apt_unpack(*(f"{name}={site.spec['version']}" for name in packages))
    # Debian's banners come with its filters. With none, a printer's page shows a placeholder.
    banners = site.prefix / "usr/share/cups/banners"
    banners.mkdir()
    (banners / "standard.txt").write_text("Workshop print job\n")


def printer_block(printer: Printer) -> str:
    lines = [
        f"<Printer {printer.name}>",
        f"Info {printer.description}",
        f"Location {printer.location}",
        "DeviceURI file:///dev/null",
        f"State {'Stopped' if printer.fault else 'Idle'}",
        *([f"StateMessage {printer.fault}"] if printer.fault else []),
        "Accepting Yes",
        "</Printer>\n",
    ]
    return "\n".join(lines)


def class_block(team: str) -> str:
    draw = Random(team)
    members = draw.sample([p.name for p in printers() if p.team == team], 4)
    lines = [
        f"<Class {team}-pool>",
        f"Info Shared printers for {team}",
        f"Location {draw.choice(TOWNS)}",
        "State Idle",
        "Accepting Yes",
        *(f"Printer {name}" for name in sorted(members)),
        "</Class>\n",
    ]
    return "\n".join(lines)


def prepare(site: Site) -> Command:
    etc, share = site.state / "etc", site.prefix / "usr/share/cups"
    for folder in ("etc/ppd", "run", "cache", "spool/tmp", "log", "programs/backend"):
        (site.state / folder).mkdir(parents=True)
    for folder in ("cgi-bin", "daemon", "filter"):
        programs = site.prefix / "usr/lib/cups" / folder
        shutil.copytree(programs, site.state / "programs" / folder)
    files = {
        "cupsd.conf": SETTINGS.format(port=site.port),
        "cups-files.conf": FOLDERS.format(state=site.state, share=share),
        "printers.conf": "".join(map(printer_block, printers())),
        "classes.conf": "".join(map(class_block, CATEGORIES)),
        **{f"ppd/{p.name}.ppd": DRIVER.format(model=p.model) for p in printers()},
    }
    for name, text in files.items():
        (etc / name).write_text(text, encoding="utf-8")
    site.variables = {
        "LD_LIBRARY_PATH": str(next(site.prefix.rglob("libcups.so.2")).parent),
        # It would register each printer with the system's colour manager.
        "DBUS_SYSTEM_BUS_ADDRESS": f"unix:path={site.state}/run/no-bus",
    }
    # As root, it would run its pages as a user who may be unable to read these folders.
    return [
        *("unshare", "--user", "--map-user=lp", "--map-group=lp"),
        *(site.prefix / "usr/sbin/cupsd", "-f", "-c", etc / "cupsd.conf"),
        *("-s", etc / "cups-files.conf"),
    ]


def attribute(tag: int, name: str, value: str) -> bytes:
    parts = (name.encode(), value.encode())
    return bytes([tag]) + b"".join(struct.pack(">H", len(p)) + p for p in parts)


def ipp(client: Client, operation: int, attributes: bytes, document: str = "") -> None:
    """Send a request of the Internet Printing Protocol, as a print dialog does."""
    body = (
        struct.pack(">BBHIB", 2, 0, operation, 1, 1)
        + attribute(0x47, "attributes-charset", "utf-8")
        + attribute(0x48, "attributes-natural-language", "en")
        + attributes
        + b"\x03"
        + document.encode()
    )
    headers = {"Content-Type": "application/ipp"}
    request = urllib.request.Request(client.base + "/", body, headers)
    with client.opener.open(request, timeout=60) as response:
        answer = response.read()
    if answer[2]:
        raise OSError(f"the scheduler refused a request: {answer!r}")


def seed(site: Site) -> None:
    """Each document of each record is a job. Those for paused printers stay pending."""
    client, draw, known = Client(site.url), Random("jobs"), printers()
    # This makes it write the classes in its own form now, and not at a later change.
    pool = f"ipp://localhost/classes/{CATEGORIES[0]}-pool"
    ipp(client, ACCEPT_JOBS, attribute(0x45, "printer-uri", pool))
    queues = known + draw.sample(known, 12) * 10
    jobs = [(record, kind) for record in site.records() for kind in DOCUMENTS]
    draw.shuffle(jobs)
    active = 0
    for number, (record, kind) in enumerate(jobs, 1):
        printer, fate = draw.choice(queues), draw.random()
        held, canceled = fate < 0.12, fate < 0.05
        user = attribute(0x42, "requesting-user-name", draw.choice(USERS))
        attributes = (
            attribute(0x45, "printer-uri", f"ipp://localhost/printers/{printer.name}")
            + user
            + attribute(0x42, "job-name", f"{record.title} {kind}")
            + attribute(0x49, "document-format", "text/plain")
        )
        if held:
            attributes += b"\x02" + attribute(0x44, "job-hold-until", "indefinite")
        ipp(client, PRINT_JOB, attributes, f"{record.note}\n" * draw.randrange(10, 400))
        if canceled:
            job = attribute(0x45, "job-uri", f"ipp://localhost/jobs/{number}")
            ipp(client, CANCEL_JOB, job + user)
        active += not canceled and (held or bool(printer.fault))
    deadline = time.monotonic() + 90
    while time.monotonic() < deadline:
        ended = [job for job in blocks(site, "cache/job.cache") if "Completed" in job]
        if len(ended) == len(jobs) - active:
            return
        time.sleep(0.2)
    raise TimeoutError(f"the jobs were not printed; see {site.state / 'log'}")


def blocks(site: Site, file: str) -> Iterator[dict[str, str]]:
    """The sections of one of the scheduler's files, which it writes at each change."""
    try:
        text = (site.state / file).read_text(encoding="utf-8")
    except FileNotFoundError:
        return  # it is being replaced
    for kind, key, body in re.findall(r"(?ms)^<(\w+) (\S+)>\n(.*?)^</", text):
        fields = {"kind": kind, "key": key}
        for line in body.splitlines():
            name, _, value = line.partition(" ")
            fields[name] = f"{fields[name]}, {value}" if name in fields else value
        yield fields


def dump(site: Site) -> Iterator[str]:
    for table, file in (
        ("printer", "etc/printers.conf"),
        ("class", "etc/classes.conf"),
        ("job", "cache/job.cache"),
    ):
        yield from dumps.rows(table, ["key"], blocks(site, file), NOT_CONTENT)
    yield from dumps.files(site.state / "etc", NOT_CONTENT)


def sample_write(site: Site, client: Client) -> None:
    page = f"/printers/{printers()[0].name}"
    client.submit(page, page, {"OP": "reject-jobs"})
