"""Saving and loading one member. Its record travels in the file, so a finished member is whole."""

import hashlib

import safetensors.torch
from safetensors import SafetensorError, safe_open
from torch import nn

from .. import storage
from ..errors import RelexError
from .folder import MemberInfo


def _digest(member: nn.Module) -> str:
    return hashlib.sha256(safetensors.torch.save(member.state_dict())).hexdigest()[:32]


def save_member(folder: str, member: nn.Module, **record: object) -> None:
    info = MemberInfo.model_validate(record | {"digest": _digest(member)})
    content = safetensors.torch.save(member.state_dict(), {"relex": info.model_dump_json()})
    storage.write(f"{folder}/{info.file}", content)


def read_member_info(path: str) -> MemberInfo:
    with storage.local_copy(path) as local, safe_open(local, "pt") as file:
        return MemberInfo.model_validate_json(file.metadata()["relex"])


def load_member(folder: str, info: MemberInfo, blank: nn.Module) -> nn.Module:
    path = f"{folder}/{info.file}"
    try:
        blank.load_state_dict(safetensors.torch.load(storage.read(path)), assign=True)
        sound = _digest(blank) == info.digest
    except (FileNotFoundError, SafetensorError, RuntimeError):
        sound = False
    if not sound:
        raise RelexError(f"{path} is missing or damaged. Copy the whole model folder again.")
    return blank.eval()
