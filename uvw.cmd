@echo off
rem Runs uv on Windows, first installing a private copy in .uv\ if the machine has none.
setlocal
set "UV_PROJECT=%~dp0."
set "uv=uv"
uv --version >nul 2>&1
if not errorlevel 1 goto run
set "uv=%~dp0.uv\Scripts\uv.exe"
if exist "%uv%" goto run
py -3 -m venv "%~dp0.uv" 2>nul
if errorlevel 1 python -m venv "%~dp0.uv"
if errorlevel 1 goto missing
"%~dp0.uv\Scripts\python.exe" -m pip install --quiet uv 1>&2
:run
"%uv%" %*
exit /b %errorlevel%
:missing
echo This needs uv or any Python. To get uv: winget install astral-sh.uv 1>&2
exit /b 1
