"""What this process counts. The figures that all processes share are read from the store: see bot.web.health."""

from prometheus_client import Counter, Histogram

MAILS = Counter("condorbot_mails", "Mails and connections over SMTP and LMTP, by what became of them.", ["outcome"])
FAILURES = Counter("condorbot_failures", "Failures in the log: outages, and faults in the bot.", ["kind"])
DIAGNOSIS_SECONDS = Histogram("condorbot_diagnosis_seconds", "The time from a ticket's thread to its draft.")
