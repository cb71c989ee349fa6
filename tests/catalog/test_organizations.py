import pytest

from inferledger.catalog.organizations import organization


@pytest.mark.parametrize(
    ("folders", "expected"),
    [
        (["Dell", "DellEMC", "DELL", "Dell_EMC"], "Dell"),
        (["Gigabyte", "GIGABYTE", "GigaComputing"], "GIGABYTE"),
        (["QCT", "Quanta_Cloud_Technology"], "Quanta Cloud Technology"),
        (["Oracle", "ORACLE", "Oracle "], "Oracle"),
        (["cTuning", "CTuning"], "cTuning"),
        (["dividiti", "Dividiti"], "dividiti"),
        (["CentaurTechnology", "Centaur Technology"], "Centaur Technology"),
        (["Lambda", "Lambda_SIT"], "Lambda"),
        (["Habana", "Intel-HabanaLabs"], "Habana"),
        (["Sustainable_Metal_Cloud"], "Sustainable Metal Cloud"),
        (["University-of-Florida"], "University of Florida"),
        (["Atlas_Inference"], "Atlas Inference"),
        (["Dell_MangoBoost", "dell_mangoboost"], "Dell + MangoBoost"),
        (["Supermicro_RedHat", "RedHat_Supermicro", "RedHat-Supermicro", "Red_Hat_Supermicro"], "Red Hat + Supermicro"),
        (["CoreWeave", "coreweave"], "CoreWeave"),
        (["EdgeCortix", "Edgecortix"], "EdgeCortix"),
        (["JuniperNetworks"], "Juniper Networks"),
        (["Broadcom_Supermicro"], "Broadcom + Supermicro"),
        (["Dell_AMD"], "AMD + Dell"),
        (["Quanta_Cloud_Technology_Intel"], "Intel + Quanta Cloud Technology"),
    ],
)
def test_folders_of_one_submitter_share_a_name(folders, expected):
    assert {organization(folder) for folder in folders} == {expected}


@pytest.mark.parametrize("folder", ["amitashnanda", "Naeem Khoshnevis", "Dell_Newcomer", "Intellect", "New_Co", "_"])
def test_an_unknown_folder_keeps_its_text(folder):
    assert organization(folder) == folder
