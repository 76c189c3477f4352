//! Parts that several views share. All text goes in as text nodes, so none can become markup.

mod controls;
mod device;
mod erasers;
mod inputs;
mod notices;
mod obstacle;
mod occupations;
mod plot;
mod qr;
mod sentence;
mod side;
mod status;

pub use self::{
    controls::{
        Heading, Languages, Methods, SearchControls, SwapButton, UnstatedControls, VoiceControls,
    },
    device::{DeviceSwitch, DeviceTest},
    erasers::EraserControls,
    inputs::{Radio, Segment, Select, SelectOption},
    notices::Notices,
    obstacle::ObstacleNote,
    occupations::OccupationsPlot,
    plot::{Axis, Point, Scatter},
    qr::Invitation,
    sentence::{English, JudgedText},
    side::{SideBySide, SideColumn},
    status::Status,
};
