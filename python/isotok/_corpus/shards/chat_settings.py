"""What decides the ids of chats, besides the tokenizer and the inputs."""

from datetime import datetime
from typing import NamedTuple

from isotok._api.chat import chat_json
from isotok._api.tokenizer import Tokenizer
from isotok._api.training_chats import ChatEncoder
from isotok._errors import InputError, with_code

# A corpus keeps each chat whole, whatever the model's own length is.
_ANY_LENGTH = {"max_length": 2**32 - 1}
_TRIAL_CHAT = [{"role": "user", "content": "a"}]


class ChatSettings(NamedTuple):
    train_on: str
    time: str | None
    """What a template's `strftime_now` prints, in ISO 8601. None if no template calls it."""

    def encoder(self, tokenizer: Tokenizer) -> ChatEncoder:
        now = datetime.fromisoformat(self.time) if self.time else None
        return ChatEncoder(tokenizer._chats, _ANY_LENGTH, self.train_on, {}, now=now)


def new_chat_settings(tokenizer: Tokenizer, train_on: str) -> ChatSettings:
    """Those of a run that starts now. Raises if no chat could be encoded with them."""
    files = tokenizer._chats.templates.source.files.values()
    # The time goes into the manifest. With the day's start, and only where it can matter, two runs
    # write the same bytes unless their chats may differ.
    midnight = datetime.now().astimezone().replace(hour=0, minute=0, second=0, microsecond=0)
    reads_clock = any(b"strftime_now" in content for content in files)
    settings = ChatSettings(train_on, midnight.isoformat() if reads_clock else None)
    try:
        # A template is looked up and compiled only for a chat. It may refuse this one.
        settings.encoder(tokenizer).encode([chat_json(_TRIAL_CHAT)])
    except InputError as error:
        if error.code != "give_template":
            raise
        message = (
            "this tokenizer has no chat template; load the whole folder of a model for chats, "
            "or put a chat_template.jinja into this one's"
        )
        raise with_code(InputError(message), error.code) from None
    return settings
