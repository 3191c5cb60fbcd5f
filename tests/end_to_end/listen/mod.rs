//! `lodscope listen`, and the server that it shares with the editor.
