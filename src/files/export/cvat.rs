//! CVAT for video 1.1. It lists one track after another, so nothing is written until the end.

use std::fmt;

use quick_xml::escape::escape;

use crate::Status;
use crate::files::cast::Cast;
use crate::files::mark::{Mark, Stamp, Stored};

#[derive(Default)]
pub struct Cvat {
    tracks: Vec<Vec<Shape>>,
    /// The targets that have a box in the latest frame, so that their last shape is not marked `outside`.
    open: Vec<usize>,
    last: Option<Stamp>,
}

#[derive(Clone, Copy)]
struct Shape {
    /// From 0.
    frame: usize,
    edges: [f64; 4],
    is_outside: bool,
    is_occluded: bool,
}

impl Cvat {
    pub fn add(&mut self, stamp: &Stamp, marks: &[Mark]) {
        let (frame, were_open) = (stamp.number - 1, std::mem::take(&mut self.open));
        for mark in marks {
            if let Some(edges) = mark.visible_edges(stamp.size) {
                let is_occluded = mark.status == Status::Uncertain;
                self.tracks.resize(self.tracks.len().max(mark.target + 1), Vec::new());
                self.tracks[mark.target].push(Shape {
                    frame,
                    edges: stamp.stored_edges(edges),
                    is_outside: false,
                    is_occluded,
                });
                self.open.push(mark.target);
            }
        }
        // CVAT keeps showing a track's last box until a shape marks the object as outside.
        for target in were_open {
            if let Some(&last) = self.tracks[target].last().filter(|last| last.frame < frame) {
                self.tracks[target].push(Shape { frame, is_outside: true, ..last });
            }
        }
        self.last = Some(stamp.clone());
    }

    /// Marks all open tracks as outside in the next frame, if the clip has one. CVAT refuses a frame past the
    /// clip's end.
    pub fn end_tracks(&mut self, goes_on_after: impl FnOnce(usize) -> bool) {
        if let Some(last) = self.last.clone().filter(|last| goes_on_after(last.number)) {
            self.add(&Stamp { number: last.number + 1, ..last }, &[]);
        }
    }

    pub fn write(&self, cast: &Cast, out: &mut impl fmt::Write) -> fmt::Result {
        let Some(Stamp { number: frames, stored: Stored { size: (width, height), .. }, .. }) =
            self.last
        else {
            return Ok(());
        };
        writeln!(out, r#"<?xml version="1.0" encoding="utf-8"?>"#)?;
        writeln!(out, "<annotations>\n  <version>1.1</version>\n  <meta>\n    <task>")?;
        writeln!(
            out,
            "      <size>{frames}</size>\n      <mode>interpolation</mode>\n      <labels>"
        )?;
        for class in cast.classes().names {
            writeln!(
                out,
                "        <label><name>{}</name><attributes></attributes></label>",
                escape(class)
            )?;
        }
        writeln!(out, "      </labels>")?;
        writeln!(
            out,
            "      <original_size><width>{width}</width><height>{height}</height></original_size>"
        )?;
        writeln!(out, "    </task>\n  </meta>")?;
        for (id, shapes) in self.tracks.iter().enumerate().filter(|(_, shapes)| !shapes.is_empty())
        {
            writeln!(
                out,
                r#"  <track id="{id}" label="{}" source="semi-auto">"#,
                escape(cast.class_name(id))
            )?;
            for &Shape { frame, edges: [left, top, right, bottom], is_outside, is_occluded } in
                shapes
            {
                let (outside, occluded) = (u8::from(is_outside), u8::from(is_occluded));
                write!(
                    out,
                    r#"    <box frame="{frame}" keyframe="1" outside="{outside}" occluded="{occluded}" "#
                )?;
                writeln!(
                    out,
                    r#"xtl="{left:.3}" ytl="{top:.3}" xbr="{right:.3}" ybr="{bottom:.3}" z_order="0"></box>"#
                )?;
            }
            writeln!(out, "  </track>")?;
        }
        writeln!(out, "</annotations>")
    }
}
