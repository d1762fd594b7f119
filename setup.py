from pathlib import Path

from setuptools import find_packages, setup

setup(
    name="relex-pipelines",
    version="0.1.0",
    description="Relation extraction for knowledge bases, on Apache Beam and Ray Train",
    long_description=Path(__file__).with_name("README.md").read_text(encoding="utf-8"),
    long_description_content_type="text/markdown",
    license="Apache-2.0",
    python_requires=">=3.11,<3.14",
    packages=[
        *find_packages(include=["relex", "relex.*"]),
        "relex_pipelines",
        "relex_pipelines.commands",
    ],
    package_dir={"relex": "relex", "relex_pipelines": "pipelines"},
    package_data={"relex": ["py.typed", "data/*"], "relex_pipelines": ["demo_corpus/*"]},
    install_requires=[
        "apache-beam>=2.79,<2.80",  # pipelines/beam.py leans on its Dask translation
        "backports.zstd",
        "boto3>=1.36",
        "click>=8.2",
        "dask[distributed]>=2026.1",
        "duckdb>=1.4",
        "filelock",
        "gensim>=4.4",
        "lxml>=5",
        "matplotlib",
        "numpy>=2",
        "orjson",
        "platformdirs",
        "psutil",
        "py-rattler>=0.30",
        "pyarrow>=23",
        "pydantic>=2.11",
        "ray[default,train]>=2.61,<3",
        "rich",
        "safetensors",
        "scikit-learn>=1.6",
        "spacy>=3.8,<3.9",
        "torch>=2.11",
    ],
    extras_require={
        "stanza": ["stanza>=1.15"],
        "dev": ["build", "hypothesis", "import-linter", "mypy", "pytest", "ruff", "stanza>=1.15"],
    },
    entry_points={"console_scripts": ["relex = relex_pipelines.cli:main"]},
)
