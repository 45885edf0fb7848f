"""Drives the kernel with Jupyter's own client. The Go test has installed it, and written the tutorial here."""

import base64
import unittest

import nbclient
import nbformat
from jupyter_client.manager import start_new_kernel

PATIENCE = 120  # only so that a hang names its test


class Kernel(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.manager, cls.client = start_new_kernel(kernel_name="gpurepl", startup_timeout=PATIENCE)

    @classmethod
    def tearDownClass(cls):
        cls.client.stop_channels()
        cls.manager.shutdown_kernel()

    def cell(self, code, **options):
        """Returns the reply and the outputs, which nbformat has checked."""
        outputs = []

        def keep(message):
            if message["msg_type"] in ("stream", "display_data", "execute_result", "error"):
                outputs.append(nbformat.v4.output_from_msg(message))

        reply = self.client.execute_interactive(code, output_hook=keep, timeout=PATIENCE, **options)
        return reply["content"], outputs

    def shown(self, code):
        reply, outputs = self.cell(code)
        self.assertEqual(reply["status"], "ok", reply)
        return outputs[-1].data

    def ask(self, request, *args, **options):
        return getattr(self.client, request)(*args, reply=True, timeout=PATIENCE, **options)["content"]

    def test_info(self):
        self.assertEqual(self.ask("kernel_info")["language_info"]["name"], "go")
        self.assertEqual(self.ask("comm_info")["comms"], {})
        self.assertTrue(self.client.hb_channel.is_beating())

    def test_streams_and_results(self):
        reply, outputs = self.cell('fmt.Println("out")\n1\nfmt.Fprintln(os.Stderr, "err")\nstruct{ X int }{2}')
        texts = [(o.get("name", o.output_type), o.get("text") or o.data["text/plain"]) for o in outputs]
        self.assertEqual(texts[:2], [("stdout", "out\n"), ("display_data", "1")])
        self.assertEqual(texts[2:], [("stderr", "err\n"), ("execute_result", "{X:2}")])
        self.assertEqual(outputs[-1].execution_count, reply["execution_count"])
        quiet, outputs = self.cell("fmt.Println(3); 4", silent=True, user_expressions={"a": "6 * 7", "b": "nope"})
        self.assertEqual((outputs, quiet["execution_count"]), ([], reply["execution_count"]))
        self.assertEqual(quiet["user_expressions"]["a"]["data"]["text/plain"], "42")
        self.assertEqual(quiet["user_expressions"]["b"]["status"], "error")

    def test_errors_have_their_cell_and_line(self):
        first, _ = self.cell("func third(s []int) int {\n\treturn s[2]\n}")
        for code, place in [
            (":type 1\n\n1 + nope", "cell{next}:3:5: undefined: nope"),
            ("\n:time 1 + nope", "cell{next}:2:11: undefined: nope"),
            ("third(nil)", "cell%d:2:10" % first["execution_count"]),
        ]:
            reply, outputs = self.cell(code)
            self.assertEqual(reply["status"], "error")
            self.assertIn(place.format(next=reply["execution_count"]), "\n".join(outputs[-1].traceback))

    def test_an_error_aborts_the_cells_behind_it(self):
        ids = [self.client.execute(code) for code in ["time.Sleep(time.Second / 2); panic(1)", "aborted := 1"]]
        replies = [self.client.get_shell_msg(timeout=PATIENCE)["content"]["status"] for _ in ids]
        self.assertEqual(replies, ["error", "aborted"])
        self.assertIn("undefined: aborted", self.cell("aborted")[0]["evalue"])

    def test_completion_and_inspection(self):
        code = '"😀世"; gpu.ToDev + 1'
        reply = self.ask("complete", code, code.index(" + 1"))
        self.assertEqual((reply["matches"], code[reply["cursor_start"] : reply["cursor_end"]]), (["ToDevice"], "ToDev"))
        self.assertEqual(self.ask("complete", "1\n:ben")["matches"], [":bench "])
        for code, at in [("gpu.Launch", 6), ("gpu.Launch(k, gpu.Cover(3), ", 28)]:
            self.assertIn("func Launch(", self.ask("inspect", code, at)["data"]["text/plain"])
        self.assertFalse(self.ask("inspect", "nope", 2)["found"])
        for code, status in [("1", "complete"), ("if x {", "incomplete"), (":vars\n:time f(1,", "incomplete")]:
            self.client.is_complete(code)
            self.assertEqual(self.client.get_shell_msg(timeout=PATIENCE)["content"]["status"], status)
        self.cell("1234 + 1")
        self.assertEqual(self.ask("history", hist_access_type="tail", n=1)["history"][0][2], "1234 + 1")
        self.assertEqual(len(self.ask("history", hist_access_type="search", pattern="12?4*")["history"]), 1)

    def test_input(self):
        def answering(*lines):
            lines = list(lines)
            return lambda _: self.client.input(lines.pop(0))

        _, outputs = self.cell("var n int; fmt.Scan(&n); n + 1", stdin_hook=answering("41"))
        self.assertEqual(outputs[-1].data["text/plain"], "42")
        code = 'all := ""; for s := bufio.NewScanner(os.Stdin); s.Scan(); { all += s.Text() }; all'
        _, outputs = self.cell(code, stdin_hook=answering("a", "b", "\x04"))
        self.assertEqual(outputs[-1].data["text/plain"], "ab")
        _, outputs = self.cell("_, err := fmt.Scan(&n); err", allow_stdin=False)
        self.assertEqual(outputs[-1].data["text/plain"], "EOF")
        self.cell("time.Sleep(300 * time.Millisecond); os.Getpid()", stdin_hook=lambda _: self.fail("it asked"))

    def test_pictures(self):
        for code in ["plot.Line([]int{1, 4, 9})", "fmt.Println(plot.Heat([]int{1, 2}, 2))", "image.NewGray(image.Rect(0, 0, 2, 2))"]:
            self.assertTrue(base64.b64decode(self.shown(code)["image/png"]).startswith(b"\x89PNG"), code)
        self.assertEqual(self.shown("image.Rect(0, 0, 2, 2)"), {"text/plain": "(0,0)-(2,2)"})
        self.assertIn("<td>6</td></tr>", self.shown("gpu.ToTensor([]int{1, 2, 3, 4, 5, 6}, 2, 3)")["text/html"])
        for code in [":profile gpu.For(4, func(int) {})", "gpu.Profile(func() { gpu.For(4, func(int) {}) })"]:
            self.assertIn("<th>bank conflicts</th>", self.shown(code)["text/html"])

    def test_own_displays_and_plain_text(self):
        self.cell('type Bold string\nfunc (b Bold) HTML() string { return "<b>" + html.EscapeString(string(b)) + "</b>" }')
        self.assertEqual(self.shown('Bold("a<")'), {"text/html": "<b>a&lt;</b>", "text/plain": "a<"})
        self.assertEqual(self.shown('"<b>x</b>"'), {"text/plain": "<b>x</b>"})
        self.cell('type Tag int\nfunc (Tag) String() string { return "<i>" }')
        table = self.shown("gpu.NewTensor[Tag](1)")["text/html"]
        self.assertRegex(table, '^<div class="mathjax_ignore.*<td>&lt;i&gt;</td>')

    def test_labs(self):
        self.assertEqual(self.cell(":lab start map")[0]["status"], "ok")
        self.assertIn("not passed", self.cell(":lab check map")[0]["evalue"])
        self.assertIn("<iframe", self.shown(":lab picture map")["text/html"])

    def test_interrupt_and_restart(self):
        self.cell("kept := 5")
        self.client.execute('fmt.Println("looping"); for {}')
        while self.client.get_iopub_msg(timeout=PATIENCE)["msg_type"] != "stream":
            pass
        self.manager.interrupt_kernel()
        self.assertEqual(self.client.get_shell_msg(timeout=PATIENCE)["content"]["ename"], "interrupted")
        self.assertEqual(self.shown("kept")["text/plain"], "5")
        self.manager.restart_kernel()
        self.client.wait_for_ready(timeout=PATIENCE)
        self.assertEqual(self.cell("kept")[0]["evalue"], "cell1:1:1: undefined: kept")


class Tutorial(unittest.TestCase):
    def test_runs(self):
        book = nbformat.read("tutorial/tutorial.ipynb", as_version=4)
        nbformat.validate(book)
        nbclient.execute(book, timeout=PATIENCE)
        outputs = str([cell.outputs for cell in book.cells if cell.cell_type == "code"])
        for part in ["[0 1 4 9 16 25]", "[1 2 3]", "in kernel halve, block 0, thread 3", "500500", "data race", "image/png"]:
            self.assertIn(part, outputs)


unittest.main()
