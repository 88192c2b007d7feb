/* A git.exe that has the script git.sh run Linux's git. Wine can start a Linux program, but it can
   neither wait for one nor give it a pipe, so the output and the exit status come back in files. */
#include <fcntl.h>
#include <io.h>
#include <stdio.h>
#include <windows.h>

static FILE *reply(const char *stem, const char *suffix, char *path) {
  sprintf(path, "Z:%s.%s", stem, suffix);
  return fopen(path, "rb");
}

static void pass_on(const char *stem, const char *suffix, FILE *to) {
  char path[MAX_PATH], buffer[65536];
  FILE *from = reply(stem, suffix, path);
  _setmode(_fileno(to), _O_BINARY);
  for (size_t size; (size = fread(buffer, 1, sizeof buffer, from));) fwrite(buffer, 1, size, to);
  fclose(from);
  remove(path);
}

int main(void) {
  char stem[MAX_PATH], path[MAX_PATH];
  STARTUPINFOW start = {sizeof start};
  PROCESS_INFORMATION process;
  FILE *status;
  int code = 1;
  sprintf(stem, "%s/git-%lu-%llu", getenv("TMPDIR"), GetCurrentProcessId(), GetTickCount64());
  SetEnvironmentVariableA("GIT_REPLY", stem);
  if (!CreateProcessW(L"" SCRIPT, GetCommandLineW(), 0, 0, FALSE, 0, 0, 0, &start, &process))
    return 127;
  while (!(status = reply(stem, "status", path))) Sleep(2);
  fscanf(status, "%d", &code);
  fclose(status);
  remove(path);
  pass_on(stem, "out", stdout);
  pass_on(stem, "err", stderr);
  return code;
}
