# Python, its package managers and tools. A name after py: is a module run with -m.

python py pypy ipython:
  - version: -V
  - takes: -W -X
  - 4 runs any code: -c=*, $
    eg: -c 'print(1)' ; $
  - 1 runs a module or script: -m=<module>, <script>
    eg: -m pytest ; scripts/report.py

py:timeit py:code py:pdb py:runpy py:asyncio py:cprofile py:profile py:trace:
  - 4 runs any code: any
    eg: -h

py:json.tool py:site py:platform py:sysconfig py:pydoc py:tokenize py:ast py:dis py:base64:
  - named 4 prints a secret file: ~<secret>
    eg: credentials.json
  - 1 prints information: any
    eg: data.json

py:venv py:ensurepip py:zipfile py:tarfile py:ipykernel virtualenv cookiecutter copier pip-compile pip-sync:
  - 3 creates an environment or files: any
    eg: .venv

py:http.server:
  - named 4 serves credentials to the network: -d|--directory=<secret>
    eg: -d ~/.ssh
  - 3 serves the folder to the network: any
    eg: 8000

pip:
  - version: -V
  - takes: -r -e -i --index-url -c -t --python
  - 1 reads package information: list|show|freeze|check|index|search|debug|inspect|help, config list|get, cache dir|info|list, install --dry-run
    eg: list
  - 3 changes dependencies: install|uninstall|download|wheel|cache|config
    eg: install -r requirements.txt
  - usual: install -r requirements.txt ; uninstall -y requests ; show requests

uv:
  - version: -V
  - global: --quiet
  - takes: --directory --project -p --python --with --with-requirements --extra --group --package --env-file --from --index --only-group
  - 2 runs a command in the project's environment: run <command>, run -m|--module=<module>, run $
    eg: run pytest ; run -m pytest
  - 1 runs a package: tool run <download>
    eg: tool run ruff check
  - 4 publishes a package: publish not:--dry-run
  - 4 prints a stored token: auth token
  - 1 reads package information: tree|help, version $ not:--bump, pip list|show|freeze|check|tree, python|tool list|find|dir, cache dir, lock --check, self version
  - 2 builds or formats the project: build|format
  - 3 changes dependencies: pip install|uninstall|sync|compile, tool|python install|uninstall|upgrade|pin, sync|add|remove|lock|venv|init|export|version|cache|self
    eg: sync
  - usual: add requests ; remove requests ; pip install requests ; tool install ruff ; tool upgrade ruff

poetry pdm pipenv hatch rye pixi flit:
  - global: --quiet
  - takes: -C --directory -e
  - 2 runs a command in the project's environment: run <command>
    for: poetry
    eg: run pytest
  - 2 runs one of the project's scripts or tools: run <tool>
    for: pdm pipenv hatch rye pixi
    eg: run pytest ; run lint
  - 4 publishes a package: publish not:--dry-run
    for: poetry pdm hatch rye pixi flit
    eg: publish
  - 1 reads package information: show|list|check|graph|search|info|tree|about, env info|list|show, version $
  - 2 builds or tests the project: build|test|fmt|lint
  - 3 changes dependencies: install|add|remove|uninstall|update|lock|sync|init|new|env|config|export|version|shell|self|cache

pipx:
  - takes: --spec --python
  - 1 runs a package: run <download>
    eg: run ruff check
  - 1 lists packages: list|environment
  - 3 installs or removes programs: install|uninstall|upgrade|upgrade-all|inject|reinstall|ensurepath

conda mamba micromamba:
  - takes: -n --name -p --prefix -c
  - 2 runs a command in an environment: run <command>
    eg: run -n dev pytest
  - 1 reads package information: list|info|search|activate|deactivate, env list|export
  - 3 changes environments: install|create|update|remove|uninstall|clean|env|config|init

twine maturin:
  - 4 publishes a package: upload|publish
    eg: upload dist/app.whl
  - 2 builds or checks a package: check|build|develop

pytest py.test py:unittest py:doctest py:py_compile py:compileall py:build nose2 behave robot tox nox mutmut locust:
  - 2 runs the project's tests or build: any
    eg: tests

coverage:
  - 2 measures the project's tests: run -m=<module>, run <script>, any
    eg: run -m pytest ; run tests/all.py ; report

ruff black isort flake8 pylint mypy dmypy pyright basedpyright pyre pytype ty pyrefly bandit pydocstyle pycodestyle pyflakes autopep8 autoflake yapf pyupgrade vulture radon xenon deptry pip-audit safety interrogate codespell sqlfluff djlint lint-imports nbqa:
  - version: -V
  - 2 checks or formats the project: check|format
    for: ruff
    eg: check .
  - 2 checks or formats the project: any
    eg: .
  - usual: check .
    for: ruff
  - usual: src
    for: mypy black isort pylint

uvicorn gunicorn hypercorn daphne fastapi streamlit gradio celery sphinx-build sphinx-autobuild pdoc pyinstaller cython invoke inv poe papermill scrapy:
  - 2 builds or serves the project: any
    eg: app.main:app

mkdocs:
  - escape 4 publishes the site with a force push: gh-deploy
    eg: gh-deploy
  - 2 builds or serves the site: build|serve
    eg: build

jupyter:
  - 1 lists kernels or paths: kernelspec list, --paths
  - 2 runs the project's notebooks: nbconvert|execute|lab|notebook
    eg: nbconvert --execute report.ipynb

manage.py django-admin py:django flask:
  - style: local
  - 4 empties the database: flush|reset_db|reset_schema
    for: manage.py django-admin py:django
    eg: flush --noinput
  - escape 4 drops an app's tables: migrate * zero
    for: manage.py django-admin py:django
    eg: migrate app zero
  - 4 runs any code or SQL: shell|shell_plus|dbshell
    eg: shell -c 'print(1)'
  - 3 changes the database or adds files: migrate|makemigrations|loaddata|createsuperuser|changepassword|startapp|startproject|db
  - 2 runs one of the project's commands: _, any
    eg: test ; $

setup.py:
  - style: local
  - 4 publishes a package: ~upload|register
    eg: sdist upload
  - 3 installs the project: install|develop
  - 2 builds the project: any
    eg: build

hf huggingface-cli:
  - 4 publishes or deletes a repository: upload, repo delete, auth token
    eg: upload owner/model .
  - 1 shows the account or cache: whoami|env|scan-cache
  - 3 downloads files or signs in: download|login
