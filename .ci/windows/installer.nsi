; For one user, with no admin rights. It never touches the records, in $LOCALAPPDATA\deftdeck.
Target amd64-unicode
ManifestDPIAware true
RequestExecutionLevel user
SetCompressor zlib
Name "Deftdeck"
BrandingText "Deftdeck ${VERSION}"
OutFile "Deftdeck-Setup.exe"

!include LogicLib.nsh
!include MUI2.nsh

; Fixed, because a firewall allows a program by its path.
!define PLACE "$LOCALAPPDATA\Programs\Deftdeck"
!define LISTING "Software\Microsoft\Windows\CurrentVersion\Uninstall\Deftdeck"
!define APP "-m therapy.cli app"

!define MUI_ICON "stage\deftdeck.ico"
!define MUI_UNICON "stage\deftdeck.ico"
!define MUI_WELCOMEPAGE_TITLE "Install Deftdeck"
!define MUI_WELCOMEPAGE_TEXT "This installs Deftdeck for you alone. It needs no administrator.$\n$\nIf you already have Deftdeck, it is closed and replaced. Your records stay, and are backed up before they are upgraded."
!insertmacro MUI_PAGE_WELCOME
!insertmacro MUI_PAGE_INSTFILES
!define MUI_FINISHPAGE_TITLE "Deftdeck is installed"
!define MUI_FINISHPAGE_TEXT "You will find it on the desktop and in the Start menu."
!define MUI_FINISHPAGE_RUN
!define MUI_FINISHPAGE_RUN_TEXT "Open Deftdeck now"
!define MUI_FINISHPAGE_RUN_FUNCTION Open
!insertmacro MUI_PAGE_FINISH
!define MUI_UNCONFIRMPAGE_TEXT_TOP "This removes the program. Your records and their backups stay in $LOCALAPPDATA\deftdeck."
!insertmacro MUI_UNPAGE_CONFIRM
!insertmacro MUI_UNPAGE_INSTFILES
!insertmacro MUI_LANGUAGE English

!macro RemoveProgram
  ${If} ${FileExists} "$INSTDIR\python\python311.dll"
    DetailPrint "Closing Deftdeck"
    nsExec::Exec '"$INSTDIR\python\python.exe" ${APP} --quit'
    Pop $0
    ; Windows will not delete it while any part of Deftdeck runs.
    StrCpy $1 0
    ${Do}
      Delete "$INSTDIR\python\python311.dll"
      ${IfNot} ${FileExists} "$INSTDIR\python\python311.dll"
        ${Break}
      ${EndIf}
      Sleep 500
      IntOp $1 $1 + 1
      ${If} $1 >= 60
        MessageBox MB_RETRYCANCEL "Deftdeck is still running. Quit it, then choose Retry." /SD IDCANCEL IDRETRY +2
        Abort "Deftdeck is still running, so nothing was changed."
      ${EndIf}
    ${Loop}
  ${EndIf}
  ; Whole, or an older release's modules would stay among the new ones.
  RMDir /r "$INSTDIR\python"
  RMDir /r "$INSTDIR\licenses"
!macroend

Function .onInit
  StrCpy $INSTDIR "${PLACE}"
FunctionEnd

Function un.onInit
  StrCpy $INSTDIR "${PLACE}"
FunctionEnd

Function Open
  Exec '"$INSTDIR\python\pythonw.exe" ${APP}'
FunctionEnd

Section
  !insertmacro RemoveProgram
  SetOutPath "$INSTDIR"
  File /r "stage\*"
  WriteUninstaller "$INSTDIR\uninstall.exe"
  CreateShortcut "$SMPROGRAMS\Deftdeck.lnk" "$INSTDIR\python\pythonw.exe" "${APP}" "$INSTDIR\deftdeck.ico"
  CreateShortcut "$DESKTOP\Deftdeck.lnk" "$INSTDIR\python\pythonw.exe" "${APP}" "$INSTDIR\deftdeck.ico"
  WriteRegStr HKCU "${LISTING}" DisplayName "Deftdeck"
  WriteRegStr HKCU "${LISTING}" DisplayVersion "${VERSION}"
  WriteRegStr HKCU "${LISTING}" DisplayIcon "$INSTDIR\deftdeck.ico"
  WriteRegStr HKCU "${LISTING}" UninstallString '"$INSTDIR\uninstall.exe"'
  WriteRegDWORD HKCU "${LISTING}" NoModify 1
  WriteRegDWORD HKCU "${LISTING}" NoRepair 1
SectionEnd

Section Uninstall
  !insertmacro RemoveProgram
  Delete "$SMPROGRAMS\Deftdeck.lnk"
  Delete "$DESKTOP\Deftdeck.lnk"
  DeleteRegKey HKCU "${LISTING}"
  Delete "$INSTDIR\deftdeck.cmd"
  Delete "$INSTDIR\deftdeck.ico"
  Delete "$INSTDIR\uninstall.exe"
  RMDir "$INSTDIR"
SectionEnd
