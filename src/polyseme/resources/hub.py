"""Files of a model on the Hugging Face hub. Whatever is cached of a commit costs no request."""

import logging
from collections.abc import Collection, Sequence
from pathlib import Path

from polyseme.base.errors import ModelError, ResourceError
from polyseme.base.locations import is_offline

logger = logging.getLogger(__name__)


def _offline_switch() -> str | None:
    from huggingface_hub.constants import HF_HUB_OFFLINE

    return "POLYSEME_OFFLINE" if is_offline() else "HF_HUB_OFFLINE" if HF_HUB_OFFLINE else None


def hub_file(
    repository: str, name: str, revision: str | None = None, *, is_optional: bool = False
) -> Path | None:
    """The file's path in the hub's cache, downloaded if need be; None if the model lacks it.

    A branch is looked up again, unless the hub cannot be reached.
    """
    from huggingface_hub.constants import HF_HUB_CACHE

    # The rest of the hub's client takes longer to import than a sentence takes to tag.
    snapshots = Path(HF_HUB_CACHE, f"models--{repository.replace('/', '--')}", "snapshots")
    if revision and (pinned := snapshots / revision / name).is_file():
        return pinned
    from huggingface_hub import errors, hf_hub_download, try_to_load_from_cache

    try:
        known = try_to_load_from_cache(repository, name, revision=revision)
        cached = Path(known) if isinstance(known, str) else None
        switch = _offline_switch()
        if known is not None and (switch or (revision and (snapshots / revision).is_dir())):
            return cached
        if switch and is_optional:
            return None
        if switch:
            raise ResourceError(
                f"{name} of '{repository}' is not on this machine, and {switch} forbids downloads. "
                "Unset it for one run, or name a folder instead."
            )
        if cached is None:
            logger.info("Downloading %s of %s", name, repository)
        path = Path(hf_hub_download(repository, name, revision=revision))
        if cached and cached != path:
            logger.warning(
                "'%s' has changed on the hub, and is now at %s. For the one before, name %s@%s",
                *(repository, path.parent.name, repository, cached.parent.name),
            )
        return path
    except errors.GatedRepoError as error:
        raise ResourceError(
            f"'{repository}' is gated. Accept its terms at https://huggingface.co/{repository}, "
            "then run: hf auth login"
        ) from error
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
        if is_optional and isinstance(error, errors.LocalEntryNotFoundError):
            return None
        raise ResourceError(
            f"Cannot get {name} of '{repository}' from the Hugging Face hub "
            f"({type(error.__cause__ or error).__name__}). Check the name and the network, "
            "or download the model elsewhere and name its folder."
        ) from error


def hub_folder(
    model: str,
    names: Sequence[str],
    revision: str | None = None,
    optional: Collection[str] = ("README.md",),
) -> Path:
    """The cached folder of `owner/name` or `owner/name@revision`, with those `names` that it has.

    The first name is required, and those that are `optional` are not missed without the hub. The
    folder is named after the commit.
    """
    repository, _, named = model.partition("@")
    first = hub_file(repository, names[0], revision or named or None)
    if first is None:
        raise ModelError(f"'{repository}' on the Hugging Face hub has no {names[0]}.")
    for name in names[1:]:
        hub_file(repository, name, first.parent.name, is_optional=name in optional)
    return first.parent
