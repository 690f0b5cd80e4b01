"""Builds and runs programs that are not Texel's."""
import os
import subprocess

VALIDATED = {"VK_INSTANCE_LAYERS": "VK_LAYER_KHRONOS_validation",
             "VK_LAYER_ENABLES": "VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT"}


def call(*command, status=0, cwd=None):
    """What the command printed. It runs with the validation layers, which must have nothing to say."""
    done = subprocess.run(list(map(str, command)), stdout=subprocess.PIPE, stderr=subprocess.STDOUT,
                          text=True, errors="replace", timeout=3600, cwd=cwd, env={**os.environ, **VALIDATED})
    assert (done.returncode == status or status is None) and "Validation " not in done.stdout, done.stdout
    return done.stdout


def build(source, binary, *options):
    call("cmake", "-S", source, "-B", binary, "-G", "Ninja", "-DCMAKE_CXX_FLAGS=-Wall -Wextra -Werror",
         *options)
    call("cmake", "--build", binary)
