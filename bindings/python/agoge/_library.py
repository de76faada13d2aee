"""Loads libagoge, and declares the functions that the package calls."""

import ctypes
from ctypes import POINTER, c_bool, c_char_p, c_double, c_int, c_int64, c_size_t, c_uint, c_uint64
from ctypes import c_void_p as ptr
from itertools import count, takewhile
from pathlib import Path
from typing import Any

from . import _records as records

SONAME = "libagoge.so.0"
WORDING_PYTHON = 2

# Each entry is the result's type, then the parameters'.
QUICK: dict[str, tuple[Any, ...]] = {
    "g_free": (None, ptr),
    "g_error_free": (None, ptr),
    "agoge_get_version": (c_char_p,),
    "agoge_set_wording": (None, c_int),
    "agoge_error_get_cl_status": (c_int, ptr),
    "agoge_error_to_diagnostic": (records.Diagnostic, ptr),
    "agoge_diagnostics_get_count": (c_size_t, ptr),
    "agoge_diagnostics_get": (POINTER(records.Diagnostic), ptr, c_size_t),
    "agoge_severity_get_name": (c_char_p, c_int),
    "agoge_kind_get_name": (c_char_p, c_int),
    "agoge_access_get_name": (c_char_p, c_int),
    "agoge_device_type_get_name": (c_char_p, c_int),
    "agoge_type_number": (ptr, c_int, c_uint),
    "agoge_type_from_name": (ptr, c_char_p),
    "agoge_type_array": (ptr, ptr, c_size_t),
    "agoge_type_struct": (ptr, c_char_p, c_size_t, c_size_t, ptr, c_size_t),
    "agoge_array_wrap": (ptr, ptr, ptr, ptr, ptr, ptr),
    "agoge_array_unref": (None, ptr),
    "agoge_array_get_type": (ptr, ptr),
    "agoge_array_get_shape": (POINTER(records.Shape), ptr),
    "agoge_array_get_data": (ptr, ptr),
    "agoge_session_new": (ptr, c_int),
    "agoge_session_set_stop_func": (None, ptr, ptr, ptr),
    "agoge_settings_new": (ptr,),
    "agoge_settings_copy": (ptr, ptr),
    "agoge_settings_free": (None, ptr),
    "agoge_settings_set": (c_bool, ptr, c_char_p, c_char_p, ptr),
    "agoge_settings_set_source": (None, ptr, c_char_p, c_char_p),
    "agoge_settings_set_value": (None, ptr, c_char_p, c_char_p),
    "agoge_settings_set_array": (None, ptr, c_char_p, ptr),
    "agoge_settings_get_value_names": (POINTER(c_char_p), ptr),
    "agoge_settings_get_named": (c_char_p, ptr, c_char_p, c_char_p),
    "agoge_settings_get_look": (POINTER(records.Look), ptr, c_char_p),
    "agoge_scale_get_colour": (c_uint, ptr, c_double),
    "agoge_is_project_path": (c_bool, c_char_p),
    "agoge_signature_get_n_kernels": (c_size_t, ptr),
    "agoge_signature_get_kernel": (POINTER(records.Kernel), ptr, c_size_t),
    "agoge_signature_find_kernel": (POINTER(records.Kernel), ptr, c_char_p, ptr),
    "agoge_kernel_find_param": (ptr, ptr, c_char_p, ptr),
    "agoge_program_new": (ptr, ptr, ptr),
    "agoge_program_get_log": (c_char_p, ptr),
    "agoge_program_get_diagnostics": (ptr, ptr),
    "agoge_program_get_signature": (ptr, ptr),
    "agoge_program_get_device": (ptr, ptr),
    "agoge_call_reset": (None, ptr),
    "agoge_call_set_shaped_input": (None, ptr, c_char_p, ptr, ptr, ptr),
    "agoge_call_set_resident": (None, ptr, c_char_p, ptr),
    "agoge_call_set_number": (None, ptr, c_char_p, c_double),
    "agoge_call_set_integer": (None, ptr, c_char_p, c_int64),
    "agoge_call_set_bytes": (None, ptr, c_char_p, ptr, c_size_t),
    "agoge_call_set_value": (None, ptr, c_char_p, c_char_p),
    "agoge_call_set_null": (None, ptr, c_char_p),
    "agoge_call_set_flags": (None, ptr, c_char_p, c_int),
    "agoge_call_set_target": (None, ptr, c_char_p, ptr, c_size_t),
    "agoge_call_set_global": (None, ptr, c_uint, ptr),
    "agoge_call_set_local": (None, ptr, c_uint, ptr),
    "agoge_call_set_offset": (None, ptr, c_uint, ptr),
    "agoge_call_set_iterations": (None, ptr, c_uint64),
    "agoge_call_set_timeout": (None, ptr, c_double),
    "agoge_call_get_result": (ptr, ptr),
    "agoge_plan_ref": (ptr, ptr),
    "agoge_plan_unref": (None, ptr),
    "agoge_plan_get_grid": (POINTER(records.Grid), ptr),
    "agoge_plan_get_argument": (POINTER(records.Argument), ptr, c_size_t),
    "agoge_origin_get_name": (c_char_p, c_int),
    "agoge_result_describe_plan": (ptr, ptr),
    "agoge_result_describe_checks": (ptr, ptr),
    "agoge_result_describe_trace": (ptr, ptr),
    "agoge_result_describe_profile": (ptr, ptr),
    "agoge_result_describe_bench": (ptr, ptr),
    "agoge_result_get_plan": (ptr, ptr),
    "agoge_result_get_times": (POINTER(records.Times), ptr),
    "agoge_result_get_printf": (c_char_p, ptr),
    "agoge_result_get_diagnostics": (ptr, ptr),
    "agoge_result_get_names": (POINTER(c_char_p), ptr),
    "agoge_result_get_array": (ptr, ptr, c_char_p),
    "agoge_job_new": (ptr, ptr, ptr),
    "agoge_job_get_settings": (ptr, ptr),
    "agoge_job_get_result": (ptr, ptr),
}

SLOW: dict[str, tuple[Any, ...]] = {
    "agoge_array_convert": (ptr, ptr, ptr, ptr),
    "agoge_array_copy": (ptr, ptr, ptr),
    "agoge_array_draw": (ptr, ptr, ptr, c_char_p, c_size_t, ptr, ptr),
    "agoge_session_unref": (None, ptr),
    "agoge_session_get_devices": (POINTER(ptr), ptr, ptr),
    "agoge_project_load": (ptr, c_char_p, ptr),
    "agoge_program_build": (c_bool, ptr, ptr),
    "agoge_program_save_binary": (c_bool, ptr, c_char_p, ptr),
    "agoge_program_unref": (None, ptr),
    "agoge_call_new": (ptr, ptr, c_char_p),
    "agoge_call_plan": (ptr, ptr, ptr),
    "agoge_call_run": (c_bool, ptr, ptr),
    "agoge_call_repeat": (c_bool, ptr, ptr, ptr, ptr),
    "agoge_call_queue": (c_bool, ptr, ptr),
    # These take only bytes and byref(), which need no conversion: that would double their cost.
    "agoge_call_run_words": (c_bool,),
    "agoge_call_queue_words": (c_bool,),
    "agoge_session_wait": (c_bool,),
    "agoge_call_free": (None, ptr),
    "agoge_job_list_parameters": (None, ptr, ptr),
    "agoge_job_run": (c_bool, ptr, ptr),
    "agoge_job_plan": (c_bool, ptr, ptr),
    "agoge_job_explain_speed": (c_bool, ptr, ptr),
    "agoge_job_check": (c_bool, ptr, ptr),
    "agoge_job_debug": (c_bool, ptr, ptr),
    "agoge_job_profile": (c_bool, ptr, ptr),
    "agoge_job_bench": (c_bool, ptr, ptr),
    "agoge_job_start": (c_bool, ptr, ptr),
    "agoge_job_advance": (c_bool, ptr, c_uint64, ptr),
    "agoge_job_fetch": (c_bool, ptr, ptr),
    "agoge_job_read": (ptr, ptr, c_char_p, ptr),
    "agoge_job_write": (c_bool, ptr, c_char_p, ptr, ptr),
    "agoge_job_set_scalar": (c_bool, ptr, c_char_p, c_char_p, ptr),
    "agoge_result_to_json": (ptr, ptr, ptr),
    "agoge_job_free": (None, ptr),
    "agoge_resident_new": (ptr, ptr, ptr, ptr, ptr, ptr, ptr),
    "agoge_resident_read": (c_bool, ptr, ptr, c_size_t, ptr),
    "agoge_resident_write": (c_bool, ptr, ptr, c_size_t, ptr),
    "agoge_resident_is_lost": (c_bool, ptr),
    "agoge_resident_unref": (None, ptr),
}


def _locate() -> str:
    package = Path(__file__).parent
    note = package / "library-dir.txt"
    if not note.exists():
        return SONAME
    folder = package / note.read_text().strip()
    # A wheel cannot hold links, so it has the library under its full name.
    return str(next(iter(sorted(folder.glob(f"{SONAME}*"))), SONAME))


def _load(kind: type[ctypes.CDLL], functions: dict[str, tuple[Any, ...]]) -> ctypes.CDLL:
    try:
        library = kind(_locate())
    except OSError as error:
        advice = "install the package with `pip install` or `meson install`"
        raise ImportError(f"cannot load libagoge ({error}); {advice}") from None
    for name, (result, *parameters) in functions.items():
        function = getattr(library, name)
        function.restype, function.argtypes = result, parameters or None
    return library


quick = _load(ctypes.PyDLL, QUICK)  # keeps the GIL
slow = _load(ctypes.CDLL, SLOW)  # releases it
quick.agoge_set_wording(WORDING_PYTHON)


def as_pointer(handle: int) -> object:
    return ctypes.byref(ctypes.c_char.from_address(handle))


def read_list(items: Any) -> list[Any]:
    """A C array that ends with NULL."""
    return list(takewhile(bool, (items[index] for index in count())))


def decode(text: bytes | None) -> str:
    return text.decode(errors="replace") if text else ""
