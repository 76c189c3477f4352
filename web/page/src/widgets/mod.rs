//! Parts that several views share. All text goes in as text nodes, so none can become markup.

mod controls;
mod device;
mod inputs;
mod occupations;
mod plot;
mod qr;
mod sentence;
mod side;
mod status;
mod with_model;

pub use self::{
    controls::{
        EraserControls, Heading, Languages, Methods, SearchControls, SwapButton, UnstatedControls,
        VoiceControls,
    },
    device::DeviceSwitch,
    inputs::{Segment, Select, SelectOption},
    occupations::OccupationsPlot,
    plot::{Axis, Point, Scatter},
    qr::LinkCode,
    sentence::{English, JudgedText},
    side::{SideBySide, SideColumn},
    status::{BuildingNote, NotLoaded, Status},
    with_model::WithModel,
};
