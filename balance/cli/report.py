"""`balance report`"""

import balance
from balance.cli import options, output


def report(folder: options.Folder) -> None:
    """Write the report again, from stored tables."""
    output.emit(False, None, [], report=balance.report(balance.read(folder)))
