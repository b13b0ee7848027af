"""Problems of a made-up site, which the bundled catalogue does not know."""

from bot.learning.teaching import Lesson

VAULT_LINE = "ERROR: BioVault seal engaged for user alice on /vault/scans/0412, keycard session lapsed"
VAULT = "My condor jobs reading patient scans from BioVault stop after about half a day, the vault looks locked."
VAULT_REWORDED = (
    "Our long condor jobs lose access to BioVault overnight. At first they read the scans fine, "
    "next morning it says that the vault is locked."
)
VAULT_LESSON = Lesson(
    title="The BioVault mount needs a fresh keycard session",
    answer="BioVault is unlocked for twelve hours by vault-unlock. Run it on the submit machine and release the jobs.",
)
KESTREL = "My condor jobs never start on the Kestrel machines, although our chargeback grant should pay for them."
