/** A build backend that needs no download. Like the common ones, it installs the absolute path of `src`. */
export const PYTHON_PROJECT = {
  "pyproject.toml": `[build-system]
requires = []
build-backend = "backend"
backend-path = ["."]

[project]
name = "calc"
version = "1.0"
requires-python = ">=3.9"
`,
  "backend.py": `import os, zipfile

def build_editable(wheel_directory, config_settings=None, metadata_directory=None):
    name = "calc-1.0-py3-none-any.whl"
    with zipfile.ZipFile(os.path.join(wheel_directory, name), "w") as wheel:
        wheel.writestr("calc.pth", os.path.abspath("src"))
        wheel.writestr("calc-1.0.dist-info/METADATA", "Metadata-Version: 2.1\\nName: calc\\nVersion: 1.0\\n")
        wheel.writestr("calc-1.0.dist-info/WHEEL", "Wheel-Version: 1.0\\nRoot-Is-Purelib: true\\nTag: py3-none-any\\n")
        wheel.writestr("calc-1.0.dist-info/RECORD", "")
    return name

build_wheel = build_editable
`,
};
