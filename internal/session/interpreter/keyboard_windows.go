package interpreter

const keyboardDevice = "CONIN$"
