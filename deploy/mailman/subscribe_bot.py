"""Subscribes the bot to a Mailman 3 list, or mends its subscription. As Mailman's user, in this folder:

PYTHONPATH=. mailman shell --run subscribe_bot.subscribe condor-users@lists.example.org condor-help@example.org
"""

from mailman.interfaces.action import Action
from mailman.interfaces.listmanager import IListManager
from mailman.interfaces.member import DeliveryMode, DeliveryStatus
from mailman.interfaces.usermanager import IUserManager
from mailman.utilities.datetime import now
from zope.component import getUtility


def subscribe(list_address, bot_address):
    mailing_list = getUtility(IListManager).get(list_address)
    if mailing_list is None:
        raise SystemExit(f"There is no list {list_address}.")
    users = getUtility(IUserManager)
    address = users.get_address(bot_address) or users.create_address(bot_address)
    address.verified_on = address.verified_on or now()
    member = mailing_list.members.get_member(bot_address) or mailing_list.subscribe(address, send_welcome_message=False)
    # Not held as a member's post, though the list's other checks still apply.
    member.moderation_action = Action.defer
    member.preferences.delivery_mode = DeliveryMode.regular
    member.preferences.delivery_status = DeliveryStatus.enabled
    # The bot answers the list's copy of a post, and ignores one that is sent to it directly as well.
    member.preferences.receive_list_copy = True
    member.preferences.receive_own_postings = True
