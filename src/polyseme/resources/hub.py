"""Files of a model on the Hugging Face hub. Whatever is cached costs no request."""

import logging
from collections.abc import Sequence
from pathlib import Path

from polyseme.base.errors import ModelError, ResourceError
from polyseme.base.locations import is_offline

logger = logging.getLogger(__name__)


def hub_file(repository: str, name: str, revision: str | None = None) -> Path | None:
    """The file's path in the hub's cache, downloaded if need be; None if the model lacks it."""
    from huggingface_hub.constants import HF_HUB_CACHE

    # The rest of the hub's client takes longer to import than a sentence takes to tag.
    snapshots = Path(HF_HUB_CACHE, f"models--{repository.replace('/', '--')}", "snapshots")
    if revision and (pinned := snapshots / revision / name).is_file():
        return pinned
    from huggingface_hub import errors, hf_hub_download, try_to_load_from_cache

    try:
        cached = try_to_load_from_cache(repository, name, revision=revision)
        if cached is not None:
            return Path(cached) if isinstance(cached, str) else None
        if is_offline():
            raise ResourceError(
                f"'{repository}' is not on this machine, and POLYSEME_OFFLINE forbids downloads. "
                "Unset it for one run, or name a folder instead."
            )
        logger.info("Downloading %s of %s", name, repository)
        return Path(hf_hub_download(repository, name, revision=revision))
    except (errors.HFValidationError, errors.RepositoryNotFoundError) as error:
        raise ModelError(
            f"'{repository}' is neither a folder nor a model on the Hugging Face hub that you may "
            "read. Check the spelling."
        ) from error
    except errors.RevisionNotFoundError as error:
        raise ModelError(f"'{repository}' has no revision {revision} on the hub.") from error
    except errors.RemoteEntryNotFoundError:
        return None
    except ResourceError:
        raise
    except Exception as error:  # The hub's client lets its HTTP library's own errors through.
        raise ResourceError(
            f"Cannot get {name} of '{repository}' from the Hugging Face hub "
            f"({type(error.__cause__ or error).__name__}). Check the name and the network, "
            "or download the model elsewhere and name its folder."
        ) from error


def hub_folder(repository: str, names: Sequence[str], revision: str | None = None) -> Path:
    """The cached folder of a hub model, holding those of `names` that it has.

    The first name is required. The folder is named after the commit.
    """
    first = hub_file(repository, names[0], revision)
    if first is None:
        raise ModelError(f"'{repository}' on the Hugging Face hub has no {names[0]}.")
    for name in names[1:]:
        hub_file(repository, name, first.parent.name)
    return first.parent
