@echo off
rem The same as ./run, for Windows. PYTHON names the interpreter to use.
setlocal
for %%P in ("%PYTHON%" "py" "python" "python3") do (
  set "found=%%~P"
  %%P -c "import sys; sys.exit(sys.hexversion < 0x030B0000)" >nul 2>nul && goto start
)
echo GPU Lens needs Python 3.11 or later. Install it, or set PYTHON to where it is. 1>&2
exit /b 3

:start
"%found%" "%~dp0tools\bootstrap.py" %*
exit /b %errorlevel%
